//! Finds where slices stop being alike. Pictures are mostly blank, so long likenesses must be quick.

/// How many items at their start are equal.
#[inline]
pub fn common_prefix<T: PartialEq>(first: &[T], second: &[T]) -> usize {
    const AT_ONCE: usize = 16;
    let chunks = first.as_chunks::<AT_ONCE>().0.iter().zip(second.as_chunks::<AT_ONCE>().0);
    let known = AT_ONCE * chunks.take_while(|(a, b)| a == b).count();
    known + first[known..].iter().zip(&second[known..]).take_while(|(a, b)| a == b).count()
}

/// How many times the first item stands in a row. There must be one.
#[inline]
pub fn run_length<T: PartialEq>(items: &[T]) -> usize {
    1 + common_prefix(items, &items[1..])
}
