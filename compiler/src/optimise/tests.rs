//! Each pass by itself: a program's text goes in, and the code of its function `f` comes out.

use super::*;
use crate::explain::{Block, explain};
use crate::{Dialect, Purpose, Source};

#[test]
fn promote_gives_a_parameter_only_to_a_variable_that_is_assigned() {
    run(PROMOTE, "def f(n): let i = 0, step = 2 in while i < n: i := i + step end; i")
        .removes("read ")
        .adds("b3(v7):")
        .adds("v7 + 2");
}

#[test]
fn constants_folds_arithmetic_unless_it_fails() {
    run(CONSTANTS, "def f(x): let a = 6 in a * 7").removes(" * ").adds("return 42");
    run(CONSTANTS, "def f(x): let a = 0 in 7 / a").keeps("checked 7 / 0");
}

#[test]
fn unreachable_removes_only_a_branch_that_is_never_taken() {
    run_after(&[CONSTANTS], UNREACHABLE, "def f(x): if 1 < 2: print(10) else: print(20)")
        .removes("print(20)")
        .keeps("print(10)");
    run(UNREACHABLE, "def f(x): if x: print(10) else: print(20)").changes_nothing();
}

#[test]
fn parameters_removes_only_a_parameter_with_one_value() {
    run(PARAMETERS, "def f(x): print(if x: 7 else: 7)").adds("print(7)");
    run(PARAMETERS, "def f(x): print(if x: 7 else: 8)").changes_nothing();
}

#[test]
fn control_flow_removes_a_jump_to_a_return_but_not_the_test() {
    run(CONTROL_FLOW, "def f(x): let y = if x: 7 else: 8 in y")
        .removes("jump")
        .adds("return 7")
        .adds("return 8")
        .keeps("if ");
}

#[test]
fn simplify_drops_an_addition_of_zero_but_not_the_check() {
    run(SIMPLIFY, "def f(x): x + 0").removes(" + 0").keeps("is number");
}

#[test]
fn value_numbering_reuses_a_load_unless_a_store_comes_between() {
    run(NUMBERING, "def f(t): (t[0], t[0])").counts("[0]", 2, 1);
    run(NUMBERING, "def f(t): let a = t[0] in t[1][0] := 5; (a, t[0])").counts("[0]", 3, 3);
}

#[test]
fn dead_code_removes_an_unused_object_but_not_what_may_fail() {
    run(DEAD_CODE, "def f(x): let a = (x, x) in 1").removes("new tuple");
    run(DEAD_CODE, "def f(x): let a = 1 / x in 1").keeps("checked 1 / ");
}

#[test]
fn types_removes_a_check_only_if_every_caller_passes_it() {
    run_on_program(&[], TYPES, "def f(x): x + 1 in (f(1), f(2))")
        .removes("is number")
        .removes("checked");
    run_on_program(&[], TYPES, "def f(x): x + 1 in (f(1), f(true))").keeps("is number");
}

#[test]
fn modulo_cons_makes_a_loop_unless_an_effect_follows_the_call() {
    let tidy = &[PARAMETERS, CONTROL_FLOW, DEAD_CODE];
    run_after(tidy, MODULO_CONS, "def f(n): if n == 0: nil else: (n, f(n - 1))")
        .removes("call f")
        .adds("hole");
    run_after(tidy, MODULO_CONS, "def f(n): if n == 0: nil else: (f(n - 1), print(n))")
        .changes_nothing();
}

#[test]
fn loops_replaces_only_a_call_in_tail_position() {
    run_after(&[CONTROL_FLOW], LOOPS, "def f(n): if n == 0: 0 else: f(n - 1)").removes("call f");
    run_after(&[CONTROL_FLOW], LOOPS, "def f(n): if n == 0: 0 else: 1 + f(n - 1)").keeps("call f");
}

#[test]
fn inline_copies_a_small_function_but_not_an_unknown_one() {
    run(INLINE, "def g(x): x * 3 def f(x): g(x) + 1").removes("call g").adds(" * 3");
    run(INLINE, "def f(g): g(1) + 1").changes_nothing();
}

#[test]
fn unused_functions_drops_only_what_main_cannot_reach() {
    let text = "def f(x): g(x) def g(x): x def h(x): h(x) in f(1)";
    let explanation = explain(&Source::new("test.gtr", text), &only(&[UNUSED]), |_| true).unwrap();
    let dropped = explanation.functions.iter().filter(|it| it.outcome.is_none());
    assert_eq!(dropped.map(|it| &it.name).collect::<Vec<_>>(), ["h"]);
}

#[test]
fn scalars_removes_an_object_unless_it_escapes() {
    run_after(&[TYPES], SCALARS, "def f(x): let p = (x, 2) in p[0]").removes("new tuple");
    run_after(&[TYPES], SCALARS, "def f(x): let p = (x, 2) in print(p); p[0]").keeps("new tuple");
}

#[test]
fn unroll_inlines_a_function_only_into_itself() {
    let recursive = "def f(n): if n < 2: n else: f(n - 1) + f(n - 2)";
    run_after(TIDY, UNROLL, recursive).counts("call f", 2, 8);
    run_after(TIDY, UNROLL, "def g(x): x def f(x): g(x) + 1").changes_nothing();
}

#[test]
fn selects_replaces_a_branch_unless_an_arm_has_an_effect() {
    run_after(TIDY, SELECTS, "def f(t): let a = t[0], b = t[1] in print(if a < b: b else: a)")
        .removes(" then ")
        .adds(" pick ");
    run_after(TIDY, SELECTS, "def f(t): let a = t[0], b = t[1] in if a < b: print(b) else: a")
        .changes_nothing();
}

#[test]
fn tail_calls_follows_the_source_and_not_the_simplified_code() {
    run(TAIL_CALLS, "def g(x): 1 def f(x): g(x)").adds("tail call g");
    run_after(&[SIMPLIFY, TYPES], TAIL_CALLS, "def g(x): 1 def f(x): g(x) + 0").changes_nothing();
}

#[test]
fn reserve_makes_room_only_for_an_object_that_is_still_allocated() {
    run(RESERVE, "def f(x): (x, x)").counts("reserve", 0, 1);
    run_after(&[DEAD_CODE], RESERVE, "def f(x): let a = (x, x) in 1").changes_nothing();
}

#[test]
fn heap_checks_merges_checks_but_not_across_a_call() {
    run(HEAP_CHECKS, "def f(x): (x, (x, x))").counts("reserve", 2, 1);
    run(HEAP_CHECKS, "def g(x): (x, x) def f(x): (x, g((x, x)))").counts("reserve", 2, 2);
}

#[test]
fn layout_keeps_a_loop_in_one_piece_and_loses_no_code() {
    let text =
        "def f(n): while n > 0: if n == 5: print(10) else: print(20); n := n - 1 end; print(30)";
    let change = run(LAYOUT, text);
    change.counts("print(", 3, 3);
    let position = |text| change.after.find(text).unwrap();
    assert!(position("print(10)").max(position("print(20)")) < position("print(30)"), "{change}");
}

/// The code of `f` before and after one run of a pass.
struct Change {
    before: String,
    after: String,
}

fn run(pass: &Pass, definitions: &str) -> Change {
    run_after(&[], pass, definitions)
}

/// The first run of `pass`, with every optional pass switched off but it and `earlier`.
/// The program is `definitions`, and then a call of `f` on a value that could be anything.
fn run_after(earlier: &[&Pass], pass: &Pass, definitions: &str) -> Change {
    run_on_program(earlier, pass, &format!("{definitions} in f(input())"))
}

fn run_on_program(earlier: &[&Pass], pass: &Pass, text: &str) -> Change {
    let options = only(&[earlier, &[pass]].concat());
    let explanation = explain(&Source::new("test.gtr", text), &options, |name| name == "f");
    let explanation = explanation.unwrap();
    let stage = explanation.stages.iter().position(|it| it.name == pass.name).unwrap();
    let code_at = |stage| {
        let versions = &explanation.functions[0].versions;
        code(&versions.iter().rfind(|(changed_at, _)| *changed_at <= stage).unwrap().1)
    };
    Change { before: code_at(stage - 1), after: code_at(stage) }
}

fn only(passes: &[&Pass]) -> Options {
    let is_left_out = |name: &&str| passes.iter().all(|pass| pass.name != *name);
    Options {
        optimises: true,
        verifies: true,
        left_out: crate::optional_passes().filter(is_left_out).collect(),
        ..Options::new(Purpose::Run, Dialect::Garter)
    }
}

/// Without the notes for the debugger.
fn code(blocks: &[Block]) -> String {
    let lines = blocks.iter().flat_map(|block| &block.lines).map(|line| line.text.as_str());
    lines.filter(|line| !line.trim_start().starts_with('#')).collect::<Vec<_>>().join("\n")
}

impl Change {
    #[track_caller]
    fn removes(&self, text: &str) -> &Change {
        assert!(self.before.contains(text) && !self.after.contains(text), "`{text}`\n{self}");
        self
    }

    #[track_caller]
    fn adds(&self, text: &str) -> &Change {
        assert!(!self.before.contains(text) && self.after.contains(text), "`{text}`\n{self}");
        self
    }

    #[track_caller]
    fn keeps(&self, text: &str) -> &Change {
        assert!(self.before.contains(text) && self.after.contains(text), "`{text}`\n{self}");
        self
    }

    #[track_caller]
    fn counts(&self, text: &str, before: usize, after: usize) {
        let found = [&self.before, &self.after].map(|code| code.matches(text).count());
        assert_eq!(found, [before, after], "`{text}`\n{self}");
    }

    #[track_caller]
    fn changes_nothing(&self) {
        assert!(self.before == self.after, "{self}");
    }
}

impl std::fmt::Display for Change {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "before:\n{}\nafter:\n{}", self.before, self.after)
    }
}
