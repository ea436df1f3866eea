//! A description's text, as keys and their words.

use crate::{Error, Result};
use garter_runtime::DESCRIPTION;
use garter_runtime::abi::{Address, Coded};
use rustc_hash::FxHashMap;
use std::sync::LazyLock;

#[derive(Clone, Copy)]
pub struct Description<'a>(&'a Lines<'a>);

pub struct Lines<'a> {
    text: &'a str,
    by_key: FxHashMap<&'a str, &'a str>,
}

impl<'a> Description<'a> {
    /// Recordings of format 1 carry none, and this is the one that they would have had.
    pub const FORMAT_1: &'static str = include_str!("format-1.txt");

    pub fn parse(text: &'a str) -> Lines<'a> {
        let mut by_key = FxHashMap::with_capacity_and_hasher(512, Default::default());
        by_key.extend(pairs(text));
        Lines { text, by_key }
    }

    /// Of the executables that this build makes, and so of the structs that it has.
    pub fn current() -> Description<'static> {
        static LINES: LazyLock<Lines> = LazyLock::new(|| Description::parse(DESCRIPTION));
        LINES.description()
    }

    pub fn is_current(self) -> bool {
        self.0.text.starts_with(DESCRIPTION)
    }

    pub fn has(self, key: &str) -> bool {
        self.0.by_key.contains_key(key)
    }

    pub fn text(self, key: &str) -> Result<&'a str> {
        self.0.by_key.get(key).copied().ok_or_else(|| wrong(key))
    }

    pub fn words(self, key: &str) -> Result<impl Iterator<Item = &'a str> + use<'a>> {
        Ok(self.text(key)?.split_whitespace())
    }

    /// Exactly `N`, each under `limit`.
    pub fn numbers<const N: usize>(self, key: &str, limit: u64) -> Result<[u64; N]> {
        let parse = |word: &str| match word.strip_prefix("0x") {
            Some(digits) => u64::from_str_radix(digits, 16).ok(),
            None => word.parse().ok(),
        };
        let all: Option<Vec<_>> =
            self.words(key)?.map(|it| parse(it).filter(|&it| it < limit)).collect();
        all.and_then(|all| all.try_into().ok()).ok_or_else(|| wrong(key))
    }

    pub fn number(self, key: &str, limit: u64) -> Result<u64> {
        self.numbers(key, limit).map(|[number]| number)
    }

    pub fn address(self, name: &str) -> Result<Address> {
        self.number(&format!("address.{name}"), 1 << 47).map(Address)
    }

    /// The variants that the words of `key` name.
    pub fn variants<T: Coded>(self, key: &str) -> Result<Vec<T>> {
        self.words(key)?.map(|name| variant(name).ok_or_else(|| unknown(name))).collect()
    }

    /// By the executable's numbers for them. `None` for one that this build does not have.
    pub fn codes<T: Coded>(self) -> Result<Vec<Option<T>>> {
        Ok(self.words(&format!("names.{}", T::TITLE))?.map(variant).collect())
    }

    /// The keys under `path` that have none under them. A record's fields follow it in the text.
    pub fn leaves(self, path: &str) -> Vec<&'a str> {
        let is_under =
            |key: &str, path: &str| key.strip_prefix(path).is_some_and(|it| it.starts_with('.'));
        let start = self.0.text.find(&format!("\n{path}.")).unwrap_or(self.0.text.len());
        let keys = pairs(&self.0.text[start..]).map(|(key, _)| key);
        let mut under: Vec<_> = keys.take_while(|key| is_under(key, path)).collect();
        under.dedup_by(|next, key| {
            let is_parent = is_under(next, key);
            *key = if is_parent { next } else { key };
            is_parent
        });
        under
    }
}

impl Lines<'_> {
    pub fn description(&self) -> Description<'_> {
        Description(self)
    }
}

fn pairs(text: &str) -> impl Iterator<Item = (&str, &str)> {
    let pairs = text.lines().filter_map(|line| line.split_once('='));
    pairs.map(|(key, words)| (key.trim_ascii(), words.trim_ascii()))
}

pub fn variant<T: Coded>(name: &str) -> Option<T> {
    T::VARIANTS.iter().find(|(known, _)| *known == name).map(|(_, variant)| *variant)
}

pub fn wrong(key: &str) -> Error {
    Error::Unreadable(format!("its description has no good `{key}`"))
}

pub fn unknown(name: &str) -> Error {
    Error::Unreadable(format!("it has `{name}`, which this Garter does not know: upgrade Garter"))
}
