/* demos/ex4.gtr in C. The benchmark turns it into assembly before it starts the clock. */
#include <stdio.h>
#include <stdlib.h>

typedef struct Pair { long first; struct Pair *rest; } Pair;

static Pair *range(long i, long j) {
    if (j <= i) return NULL;
    Pair *pair = malloc(sizeof *pair);
    *pair = (Pair){i, range(i + 1, j)};
    return pair;
}

static long sum(Pair *l) { return l ? l->first + sum(l->rest) : 0; }

static void show(Pair *l) {
    if (!l) { printf("false"); return; }
    printf("(%ld, ", l->first);
    show(l->rest);
    printf(")");
}

int main(void) {
    long t1 = sum(range(0, 3));
    show(&(Pair){1000, range(t1, t1 + 3)});
    puts("");
}
