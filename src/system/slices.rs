//! Finds where slices stop being alike. Pictures are mostly blank, so long likenesses must be quick.

/// How many items at their start are equal.
#[inline]
pub fn common_prefix<T: PartialEq>(first: &[T], second: &[T]) -> usize {
    const AT_ONCE: usize = 16;
    let chunks = first.as_chunks::<AT_ONCE>().0.iter().zip(second.as_chunks::<AT_ONCE>().0);
    // With no early exit, a chunk is compared by a few vector instructions.
    let are_equal = |(a, b): &(&[T; AT_ONCE], &[T; AT_ONCE])| {
        (0..AT_ONCE).fold(true, |all, at| all & (a[at] == b[at]))
    };
    let known = AT_ONCE * chunks.take_while(are_equal).count();
    known + first[known..].iter().zip(&second[known..]).take_while(|(a, b)| a == b).count()
}

/// How many times the first item stands in a row. There must be one.
#[inline]
pub fn run_length<T: PartialEq>(items: &[T]) -> usize {
    1 + common_prefix(items, &items[1..])
}
