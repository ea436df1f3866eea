//! `--machine software`, through each command.

use crate::support::*;

#[test]
fn programs_give_what_they_give_on_the_processor() {
    let scratch = Scratch::new();
    let failing = scratch.write("failing.gtr", "print((1, 2)); (1, 2)[5]");
    let endless = scratch.write("deep.gtr", "def down(n): 1 + down(n + 1)\ndown(0)");
    for (program, status, stdout) in [
        ("demos/ex4.gtr --heap 12", 0, "(1000, (3, (4, (5, false))))\n"),
        ("demos/ex4.gtr --heap 4", 9, ""),
        ("demos/ex4.gtr --heap 20 --gc broken/temporary.gtr", 4, ""),
        ("tests/bench/workloads/bintrees.gtr -O --input 8", 0, "25774\n"),
        (&failing, 1, "(1, 2)\n"),
        (&endless, 1, ""),
    ] {
        let run = |flag: &str| garter(format!("run {program}{flag}").split(' '));
        let (usual, soft) = (run(""), run(" --machine software"));
        assert_eq!((soft.status, &*soft.stdout), (status, stdout), "{program}: {}", soft.stderr);
        assert_eq!(soft.stderr.replace(" --machine software", ""), usual.stderr, "{program}");
    }
}

#[test]
fn every_command_takes_it() {
    let scratch = Scratch::new();
    for (line, wanted) in [
        ("check ex4 --heap 12", "(1000, (3, (4, (5, false))))"),
        ("fuzz --gc collectors/semispace.gtr --runs 20", "20 programs"),
        ("compare ex4 --heap 24 --with mark-sweep,semispace", "mark-sweep"),
        ("record ex4 -o ex4.gtrace", "Recorded steps 0 to 74"),
        ("export lecture -o lecture.txt", "slides"),
        ("demo lecture --batch -ex click", "Every pair takes two words"),
    ] {
        let outcome = scratch.garter(&format!("{line} --machine software"));
        assert_eq!(outcome.status, 0, "{line}: {}", outcome.stderr);
        assert_contains(&(outcome.stdout + &outcome.stderr), wanted);
    }
}

#[test]
fn a_wrecked_heap_faults_into_the_runtimes_handler() {
    let scratch = Scratch::new();
    let text =
        "let junk = (0, 0), p = (1, 2), q = (p, 3) in junk := nil; gc(); (7, 7); (9, 9); q[0][0]";
    let program = scratch.write("p.gtr", text);
    let end = |flag: &str| {
        last_answer(&format!("debug {program} --gc no-redirect --heap 8{flag}"), &["goto end"])
    };
    assert_eq!(end(" --machine software"), end(""));
}
