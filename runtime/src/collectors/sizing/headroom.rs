//! How many free blocks Immix keeps for evacuating into.

/// The paper's 2.5%.
const BLOCKS_TO_ONE_OF_HEADROOM: u64 = 40;
/// A heap of fewer blocks cannot spare one.
const FEWEST_HEAP_BLOCKS: u64 = 3;

pub fn blocks(heap_blocks: u64) -> u64 {
    if heap_blocks < FEWEST_HEAP_BLOCKS {
        0
    } else {
        heap_blocks.div_ceil(BLOCKS_TO_ONE_OF_HEADROOM)
    }
}
