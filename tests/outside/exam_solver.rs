//! Answers an exam's page by the rules that are printed on it. It shares no code with Garter.

use crate::exam_pages::{Grid, Page, hex};
use std::collections::{BTreeMap, BTreeSet};

/// The heap on the page. An object goes by the address that it has there.
pub struct Heap<'a> {
    page: &'a Page,
    grid: Grid,
    object_bytes: u64,
    /// In the order of visiting.
    roots: Vec<String>,
}

/// Each survivor's new address.
pub type Places = BTreeMap<u64, u64>;

pub fn solve(page: &Page, collector: &str) -> (Grid, Places) {
    let mut heap = Heap::on(page);
    let mut answer = page.after.clone();
    let places = match collector {
        "mark-compact" => {
            let addresses = (0..).step_by(heap.object_bytes as usize);
            heap.reach(heap.rooted()).into_iter().zip(addresses).collect()
        }
        "mark-sweep" => in_place(heap.reach(heap.rooted())),
        "semispace" => heap.cheney(heap.rooted(), "from-space", "to-space"),
        "generational" => heap.minor(),
        "immix" => heap.immix(),
        "incremental" => heap.incremental(),
        _ => panic!("no rules for {collector}"),
    };
    let updated = |word: &String| target(word).map_or(word.clone(), |old| show(places[&old] + 1));
    for (name, value) in &heap.grid.boxes {
        answer.boxes.insert(name.clone(), updated(value));
    }
    for (old, &new) in &places {
        answer.letters.insert(new, heap.grid.letters[old].clone());
        for offset in (0..heap.object_bytes).step_by(8) {
            answer.words.insert(new + offset, updated(&heap.grid.words[&(old + offset)]));
        }
    }
    match collector {
        "mark-sweep" | "incremental" => write_free_list(&mut answer),
        "immix" => write_free_lines(&mut answer, heap.object_bytes),
        _ => {
            let end = places.values().max().unwrap() + heap.object_bytes;
            answer.boxes.insert("free".into(), show(end));
        }
    }
    (answer, places)
}

impl Heap<'_> {
    pub fn on(page: &Page) -> Heap<'_> {
        assert!(page.text.contains("address plus the tag 1"));
        assert!(page.text.contains("Fields are visited from left to right"));
        let object_bytes = 8 * between(page, "which takes ", " words")[0].parse::<u64>().unwrap();
        let roots = between(page, "The roots are ", "are visited in that order");
        Heap { page, grid: page.before.clone(), object_bytes, roots }
    }

    pub fn rooted(&self) -> Vec<u64> {
        self.roots.iter().filter_map(|name| target(&self.grid.boxes[name])).collect()
    }

    pub fn children(&self, object: u64) -> Vec<u64> {
        self.fields(object).iter().filter_map(|field| target(&self.grid.words[field])).collect()
    }

    pub fn reach(&self, mut waiting: Vec<u64>) -> BTreeSet<u64> {
        let mut seen = BTreeSet::new();
        while let Some(object) = waiting.pop() {
            if seen.insert(object) {
                waiting.extend(self.children(object));
            }
        }
        seen
    }

    fn fields(&self, object: u64) -> [u64; 2] {
        [16, 8].map(|back| object + self.object_bytes - back)
    }

    fn is_in(&self, object: u64, caption: &str) -> bool {
        self.grid.captions[&object].contains(caption)
    }

    fn addresses_in(&self, caption: &str) -> impl Iterator<Item = u64> + use<> {
        let found = self.page.after.captions.iter().find(|(_, it)| it.contains(caption));
        (*found.unwrap().0..).step_by(self.object_bytes as usize)
    }

    fn cheney(&self, mut pointers: Vec<u64>, from: &str, to: &str) -> Places {
        let mut copied = Vec::new();
        while !pointers.is_empty() {
            let object = pointers.remove(0);
            if self.is_in(object, from) && !copied.contains(&object) {
                copied.push(object);
                pointers.extend(self.children(object));
            }
        }
        copied.into_iter().zip(self.addresses_in(to)).collect()
    }

    fn minor(&self) -> Places {
        let fields = between(self.page, "remembered fields at ", "in that order");
        let remembered = fields.iter().map(|it| target(&self.grid.words[&hex(it).unwrap()]));
        let pointers = self.rooted().into_iter().chain(remembered.map(Option::unwrap)).collect();
        let mut places = self.cheney(pointers, "nursery", "reserve");
        places.extend(in_place(
            self.grid.letters.keys().copied().filter(|&it| self.is_in(it, "old")),
        ));
        places
    }

    fn immix(&self) -> Places {
        let (mut places, mut headroom) = (Places::new(), self.addresses_in("headroom"));
        for root in self.rooted() {
            let (mut stack, mut pointers) = (Vec::new(), Some(vec![root]));
            while let Some(objects) = pointers {
                for object in objects {
                    places.entry(object).or_insert_with(|| {
                        stack.push(object);
                        let moves = self.is_in(object, "to be evacuated");
                        if moves { headroom.next().unwrap() } else { object }
                    });
                }
                pointers = stack.pop().map(|object| self.children(object));
            }
        }
        places
    }

    fn incremental(&mut self) -> Places {
        // As in `y[0] := (70, nil)`.
        let store = between(self.page, "the program runs ", "That makes");
        let new = hex(&between(self.page, "a new pair at ", "with")[0]).unwrap();
        let holder = target(&self.grid.boxes[&store[0]]).unwrap();
        let field = self.fields(holder)[store[1].parse::<usize>().unwrap()];
        let prefix = ["pair", "0"].into_iter().take(self.object_bytes as usize / 8 - 2);
        let words = prefix.map(String::from).chain(store[2..].iter().cloned());
        self.grid.words.extend((new..).step_by(8).zip(words));
        self.grid.letters.insert(new, between(self.page, "with the letter ", "stores")[0].clone());
        let overwritten = self.grid.words.insert(field, show(new + 1)).unwrap();
        let mut marked = self.rooted();
        marked.extend(target(&overwritten).into_iter().chain([new]));
        in_place(self.reach(marked))
    }
}

fn write_free_list(answer: &mut Grid) {
    let blank = answer.words.iter().filter(|(_, word)| word.is_empty());
    let blank: Vec<_> = blank.map(|(&address, _)| address).collect();
    let mut link = "end".to_string();
    for piece in blank.chunk_by(|a, b| a + 8 == *b).rev() {
        answer.words.insert(piece[0], piece.len().to_string());
        answer.words.insert(piece[1], std::mem::replace(&mut link, show(piece[0])));
    }
    answer.boxes.insert("list".into(), link);
}

fn write_free_lines(answer: &mut Grid, line_bytes: u64) {
    let is_marked = |line| answer.letters.contains_key(&line);
    for (&line, word) in answer.words.iter_mut().filter(|(it, _)| *it % line_bytes == 0) {
        let follows_marked = line % (4 * line_bytes) != 0 && is_marked(line - line_bytes);
        if !is_marked(line) && !follows_marked {
            *word = "free".into();
        }
    }
}

/// The names and numbers that the page has between two phrases.
pub fn between(page: &Page, start: &str, end: &str) -> Vec<String> {
    let text = page.text.split_once(start).unwrap().1.split_once(end).unwrap().0;
    let words = text.split(|it: char| !it.is_ascii_alphanumeric());
    words.filter(|word| !["", "and"].contains(word)).map(String::from).collect()
}

fn in_place(objects: impl IntoIterator<Item = u64>) -> Places {
    objects.into_iter().map(|object| (object, object)).collect()
}

pub fn target(word: &str) -> Option<u64> {
    hex(word).map(|pointer| pointer - 1)
}

fn show(address: u64) -> String {
    format!("{address:#04x}")
}
