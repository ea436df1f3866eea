//! A description's text, as keys and their words.

use crate::{Error, Result};
use garter_runtime::abi::{self, Address, Coded};
use std::collections::BTreeMap;
use std::sync::LazyLock;

#[derive(Clone, Copy)]
pub struct Description<'a>(&'a BTreeMap<&'a str, &'a str>);

/// The lines of a description.
pub struct Lines<'a>(BTreeMap<&'a str, &'a str>);

impl<'a> Description<'a> {
    /// Recordings of format 1 carry none, and this is the one that they would have had.
    pub const FORMAT_1: &'static str = include_str!("format-1.txt");

    pub fn parse(text: &'a str) -> Lines<'a> {
        let pairs = text.lines().filter_map(|line| line.split_once('='));
        Lines(pairs.map(|(key, words)| (key.trim(), words.trim())).collect())
    }

    /// Of the executables that this build makes, and so of the structs that it has.
    pub fn current() -> Description<'static> {
        static TEXT: LazyLock<String> = LazyLock::new(|| abi::Description.to_string());
        static LINES: LazyLock<Lines> = LazyLock::new(|| Description::parse(&TEXT));
        LINES.description()
    }

    pub fn has(self, key: &str) -> bool {
        self.0.contains_key(key)
    }

    pub fn text(self, key: &str) -> Result<&'a str> {
        self.0.get(key).copied().ok_or_else(|| wrong(key))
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

    /// The keys under `path` that have none under them.
    pub fn leaves(self, path: &str) -> impl Iterator<Item = &'a str> + use<'a> {
        let prefix = format!("{path}.");
        let under: Vec<_> = self.0.keys().copied().filter(|key| key.starts_with(&prefix)).collect();
        // In order, a key comes just before those that are under it.
        let is_parent =
            |key: &str, next: &str| next.strip_prefix(key).is_some_and(|it| it.starts_with('.'));
        let nexts = under.iter().skip(1).chain(&[""]);
        let leaves = under.iter().zip(nexts).filter(|(key, next)| !is_parent(key, next));
        leaves.map(|(key, _)| *key).collect::<Vec<_>>().into_iter()
    }
}

impl Lines<'_> {
    pub fn description(&self) -> Description<'_> {
        Description(&self.0)
    }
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
