//! Large pages that are held only to be given up, each just before a traced process needs one.
//!
//! The host of a virtual machine takes back memory that has been free for a few seconds, and a page
//! that must be fetched from it again takes ten times as long to fill. The kernel hands out first the
//! page that was freed last. So a reserve moves that wait from the user's move to an idle moment.

use super::large_pages::LARGE_PAGE_BYTES;
use memmap2::{Advice, MmapMut};
use std::cell::{Cell, RefCell};

const MOST_PAGES: usize = 48;

thread_local! {
    static PAGES: RefCell<Vec<MmapMut>> = const { RefCell::new(Vec::new()) };
    static WANTED: Cell<usize> = const { Cell::new(0) };
}

/// For a process that has needed `copies` since it was forked. The next may need as many.
pub fn give_up_page(copies: usize) {
    WANTED.set(WANTED.get().max(copies).min(MOST_PAGES));
    PAGES.with_borrow_mut(Vec::pop);
}

/// Adds one page. False if it is full, or if there is no memory to spare.
pub fn top_up_reserve() -> bool {
    let take_page = || {
        let mut page = MmapMut::map_anon(LARGE_PAGE_BYTES as usize).ok()?;
        page.advise(Advice::HugePage).ok()?;
        page[0] = 1;
        Some(page)
    };
    PAGES.with_borrow_mut(|pages| {
        let page = (pages.len() < WANTED.get()).then(take_page).flatten();
        page.map(|page| pages.push(page)).is_some()
    })
}
