//! Makes variants of the exam question "draw the heap after the collection", and their keys.
//!
//! A variant is a random heap. A program builds it and has it collected, and both the question and
//! the answer are read from that run.

mod collection;
mod generate;
mod grids;
mod question;
mod sketch;
mod wording;

pub use question::Question;

use crate::system::failure::Result;
use crate::view::sheet::{Block, Sheet, WordGrid};
use collection::Collection;
use garter_runtime::abi::Layout;
use sketch::Store;
use std::collections::HashSet;

pub struct Exam {
    pub question: Question,
    pub layout: Layout,
    pub seed: u64,
}

pub struct Variant {
    pub paper: Sheet,
    pub key: Sheet,
}

impl Exam {
    /// Each depends only on those before it, so asking for more changes none.
    pub fn variants(&self, count: usize) -> Result<Vec<Variant>> {
        let mut random = fastrand::Rng::with_seed(self.seed);
        let (mut variants, mut seen) = (Vec::new(), HashSet::new());
        while variants.len() < count {
            let sketch = generate::sketch(self.question, &mut random);
            let collection = Collection::run(&sketch, self.question, self.layout)?;
            let grids = [grids::before(&collection), grids::after(&collection)];
            if grids.iter().all(|grid| seen.insert(without_numbers(grid))) {
                variants.push(self.variant(variants.len() + 1, &collection, sketch.store, grids));
            }
        }
        Ok(variants)
    }

    fn variant(
        &self,
        number: usize,
        collection: &Collection,
        store: Option<Store>,
        [before, after]: [WordGrid; 2],
    ) -> Variant {
        let title = format!("{}, variant {number}", wording::title(self.question));
        let heading = |when: &str| Block::Heading(format!("{when} the collection"));
        let paper = vec![
            Block::Paragraph(wording::notation(collection)),
            Block::List(wording::rules(collection, store)),
            heading("Before"),
            Block::Figure(before.clone()),
            heading("After"),
            Block::Paragraph(wording::task(self.question)),
            Block::Figure(after.blank()),
        ];
        let mut key = vec![Block::Paragraph(format!(
            "Made by `garter exam --gc {} --layout {} --seed {}`.",
            self.question.collector().name(),
            self.layout.name(),
            self.seed
        ))];
        key.extend([heading("Before"), Block::Figure(before)]);
        key.extend(store.map(|it| Block::Paragraph(format!("The program then runs `{it}`."))));
        key.extend([heading("After"), Block::Figure(after)]);
        key.push(Block::List(wording::outcome(collection)));
        Variant {
            key: Sheet { title: format!("Key: {title}"), asks_name: false, blocks: key },
            paper: Sheet { title, asks_name: true, blocks: paper },
        }
    }
}

/// Two heaps that differ only in their numbers would be the same question, or the same answer.
fn without_numbers(grid: &WordGrid) -> Vec<String> {
    let groups = grid.rows.iter().flat_map(|row| &row.groups);
    let words = groups.flat_map(|group| group.letter.iter().chain(&group.words));
    let all = grid.boxes.iter().map(|(_, value)| value).chain(words);
    all.map(|word| if word.parse::<u64>().is_ok() { String::new() } else { word.clone() }).collect()
}
