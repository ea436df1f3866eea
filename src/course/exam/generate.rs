//! Random heaps that are all equally hard.
//!
//! Pairs are linked at random, and the result is thrown away unless it has exactly the counts that
//! its question asks for. Each function here returns `None` to throw it away.

use super::question::{PAIRS_IN_ROW, Question};
use super::sketch::{Field, Place, ROOT_NAMES, Sketch, Store};
use fastrand::Rng;

/// The two lines of a block that may be in use if exactly one of its lines is to be free.
const ONE_FREE_LINE: [[usize; 2]; 4] = [[0, 1], [0, 3], [1, 2], [1, 3]];

/// A sketch that is being made.
struct Attempt<'a> {
    random: &'a mut Rng,
    sketch: Sketch,
    /// The pairs that will survive, apart from old ones. The collector reaches the first few directly.
    survivors: Vec<Place>,
    garbage: Vec<Place>,
    /// The targets of the two pointers that lead to a survivor for the second time.
    shared: Vec<Place>,
}

pub fn sketch(question: Question, random: &mut Rng) -> Sketch {
    loop {
        let attempt = match question {
            Question::Compact => to_compact(random),
            Question::Sweep => to_sweep(random),
            Question::Copy => Attempt::from_two_roots(random, 0..8, 5),
            Question::Promote => to_promote(random),
            Question::Evacuate => to_evacuate(random),
            Question::Snapshot => to_change_while_marking(random),
        };
        if let Some(sketch) = attempt.and_then(Attempt::finish) {
            return sketch;
        }
    }
}

/// One survivor stays where it is, so one pointer stays as it is.
fn to_compact(random: &mut Rng) -> Option<Attempt<'_>> {
    Attempt::from_two_roots(random, 0..8, 5).filter(|it| {
        it.survivors.contains(&Place(0))
            && !it.shared.contains(&Place(0))
            && it.garbage.contains(&Place(1))
    })
}

fn to_sweep(random: &mut Rng) -> Option<Attempt<'_>> {
    Attempt::from_two_roots(random, 0..12, 6).filter(|it| it.runs_of_garbage() == 3)
}

/// Two old pairs point into the nursery. One of them is dead, and keeps one young pair alive.
fn to_promote(random: &mut Rng) -> Option<Attempt<'_>> {
    let mut old = [0, 1, 2, 3].map(Place);
    random.shuffle(&mut old);
    let [rooted, holder, dead, held_by_young] = old;
    let mut it = Attempt::new(random, old.len()..old.len() + 8, 5, 3)?;
    it.sketch.pairs.extend(old.map(|place| (place, [Field::Nil; 2])));
    it.link(rooted, holder)?;
    it.link(holder, it.survivors[1])?;
    it.link(dead, it.survivors[2])?;
    let young = it.any_survivor();
    it.link(young, held_by_young)?;
    it.sketch.roots = vec![Field::Pointer(it.survivors[0]), Field::Pointer(rooted)];
    it.add_number_root();
    (it.sketch.reachable_count() == old.len() + it.survivors.len() - 2).then_some(it)
}

/// One block is full and stays. Three survivors leave the other two, and one of those is shared.
fn to_evacuate(random: &mut Rng) -> Option<Attempt<'_>> {
    let (full_block, mut places) = (random.usize(..3), Vec::new());
    for block in 0..3 {
        let lines = match block == full_block {
            true => (0..PAIRS_IN_ROW).collect(),
            false => random.choice(ONE_FREE_LINE)?.to_vec(),
        };
        places.extend(lines.iter().map(|line| block * PAIRS_IN_ROW + line));
    }
    let lines_that_stay = |places: &[Place]| {
        let staying = places.iter().filter(|place| place.0 / PAIRS_IN_ROW == full_block);
        let mut lines: Vec<_> = staying.map(|place| place.0 % PAIRS_IN_ROW).collect();
        lines.sort();
        lines
    };
    Attempt::from_two_roots(random, places, 5).filter(|it| {
        ONE_FREE_LINE.iter().any(|lines| lines_that_stay(&it.survivors) == lines)
            && lines_that_stay(&it.shared).len() == 1
    })
}

/// The store cuts off one pair, which survives as floating garbage.
fn to_change_while_marking(random: &mut Rng) -> Option<Attempt<'_>> {
    let mut it = Attempt::from_two_roots(random, 0..8, 5)?;
    let (root_index, field_index) = (it.random.usize(..ROOT_NAMES.len()), it.random.usize(..2));
    let mut cut = it.sketch.clone();
    cut.pairs.get_mut(&cut.roots[root_index].target()?)?[field_index] = Field::Nil;
    it.sketch.store = Some(Store { root_index, field_index, number: 0 });
    (cut.reachable_count() == it.survivors.len() - 1 && it.runs_of_garbage() == 2).then_some(it)
}

impl<'a> Attempt<'a> {
    fn from_two_roots(
        random: &'a mut Rng,
        places: impl IntoIterator<Item = usize>,
        survivor_count: usize,
    ) -> Option<Attempt<'a>> {
        let mut it = Attempt::new(random, places, survivor_count, 2)?;
        it.sketch.roots = it.survivors[..2].iter().copied().map(Field::Pointer).collect();
        it.add_number_root();
        Some(it)
    }

    /// The collector will reach `entry_count` survivors from outside, and the rest through those.
    fn new(
        random: &'a mut Rng,
        places: impl IntoIterator<Item = usize>,
        survivor_count: usize,
        entry_count: usize,
    ) -> Option<Attempt<'a>> {
        let mut survivors: Vec<_> = places.into_iter().map(Place).collect();
        random.shuffle(&mut survivors);
        let pairs = survivors.iter().map(|&place| (place, [Field::Nil; 2])).collect();
        let garbage = survivors.split_off(survivor_count);
        let sketch = Sketch { pairs, ..Sketch::default() };
        let mut it = Attempt { random, sketch, survivors, garbage, shared: Vec::new() };
        it.link_survivors(entry_count)?;
        it.link_garbage()?;
        Some(it)
    }

    /// A tree under each entry, and then two more pointers, of which one closes a cycle.
    fn link_survivors(&mut self, entry_count: usize) -> Option<()> {
        for index in entry_count..self.survivors.len() {
            let parent = self.survivors[self.random.usize(..index)];
            self.link(parent, self.survivors[index])?;
        }
        for _ in 0..2 {
            let (from, to) = (self.any_survivor(), self.any_survivor());
            self.link(from, to)?;
            self.shared.push(to);
        }
        let entries = &self.survivors[..entry_count];
        let on_cycles = self.survivors.iter().filter(|&&it| self.sketch.is_on_cycle(it)).count();
        // So that a student who goes depth-first does not get Cheney's order by luck.
        let orders_differ = !entries.contains(&self.sketch.targets(entries[0]).next()?);
        let depth = self.sketch.rounds_from(entries.iter().copied()).len();
        (self.shared[0] != self.shared[1] && on_cycles == 2 && depth == 3 && orders_differ)
            .then_some(())
    }

    /// A dead cycle, and then pairs that point in turn to a survivor and to other garbage.
    fn link_garbage(&mut self) -> Option<()> {
        for index in 0..self.garbage.len() {
            let target = match index {
                0 => self.garbage[1],
                _ if index % 2 == 1 => self.garbage[index - 1],
                _ => self.any_survivor(),
            };
            self.link(self.garbage[index], target)?;
        }
        Some(())
    }

    /// Two survivors must hold two pointers each. Every other pair gets a number of its own.
    fn finish(mut self) -> Option<Sketch> {
        let forks = self.survivors.iter().filter(|&&it| self.sketch.targets(it).count() == 2);
        if forks.count() != 2 {
            return None;
        }
        let mut numbers: Vec<u8> = (1..100).collect();
        self.random.shuffle(&mut numbers);
        let Sketch { pairs, roots, store } = &mut self.sketch;
        for fields in pairs.values_mut().map(|pair| &mut pair[..]).chain([&mut roots[..]]) {
            if let Some(field) = fields.iter_mut().find(|field| **field == Field::Nil) {
                *field = Field::Number(numbers.pop()?);
            }
        }
        if let Some(store) = store {
            store.number = numbers.pop()?;
        }
        Some(self.sketch)
    }

    /// Puts the pointer in either field that has none yet.
    fn link(&mut self, from: Place, to: Place) -> Option<()> {
        let fields = self.sketch.pairs.get_mut(&from)?;
        if from == to || fields.contains(&Field::Pointer(to)) {
            return None;
        }
        let first = self.random.usize(..2);
        let index = [first, 1 - first].into_iter().find(|&index| fields[index] == Field::Nil)?;
        fields[index] = Field::Pointer(to);
        Some(())
    }

    /// It gets its number at the end, with the pairs.
    fn add_number_root(&mut self) {
        self.sketch.roots.insert(self.random.usize(..ROOT_NAMES.len()), Field::Nil);
    }

    fn any_survivor(&mut self) -> Place {
        self.survivors[self.random.usize(..self.survivors.len())]
    }

    fn runs_of_garbage(&self) -> usize {
        self.garbage.iter().filter(|place| !self.garbage.contains(&Place(place.0 + 1))).count()
    }
}
