//! What processes use, as `/proc` tells it. What cannot be read counts as nothing.

use crate::process::Footprint;
use garter_runtime::abi::Address;
use nix::unistd::Pid;
use std::fs::read_to_string;
use std::ops::Range;
use std::sync::LazyLock;
use std::time::Duration;

/// Under strict overcommit a fork is charged for all its writable memory, shared or not.
static FORKS_ARE_CHARGED_IN_FULL: LazyLock<bool> = LazyLock::new(|| {
    read_to_string("/proc/sys/vm/overcommit_memory").is_ok_and(|mode| mode.trim() == "2")
});

/// About what it takes the kernel to copy a shared page when it is written, or to clear a new one.
const PAGE_FAULT: Duration = Duration::from_nanos(2500);

pub fn footprint(pid: Pid) -> Footprint {
    let [faulted, resident] = stat(pid, [10, 24]).unwrap_or_default();
    let charged = FORKS_ARE_CHARGED_IN_FULL.then(|| writable_pages(pid)).flatten().unwrap_or(0);
    Footprint { faulted, resident, charged, fault_cost: PAGE_FAULT.mul_f64(faulted as f64) }
}

/// Whether a program that asks for large pages gets them.
pub fn has_large_pages() -> bool {
    static SETTING: LazyLock<bool> = LazyLock::new(|| {
        let setting = read_to_string("/sys/kernel/mm/transparent_hugepage/enabled");
        setting.is_ok_and(|it| !it.contains("[never]"))
    });
    *SETTING
}

/// From proc_pid_maps(5), whose lines begin `start-end rw-p`.
pub fn writable_mappings(pid: Pid) -> Vec<Range<Address>> {
    let address = |hex| u64::from_str_radix(hex, 16).ok().map(Address);
    let text = read_to_string(format!("/proc/{pid}/maps")).unwrap_or_default();
    let ranges = text.lines().filter_map(|line| line.split_once(" rw-p ")?.0.split_once('-'));
    ranges.filter_map(|(start, end)| Some(address(start)?..address(end)?)).collect()
}

pub fn last_core(pid: Pid) -> Option<usize> {
    stat(pid, [39]).map(|[core]| core as usize)
}

/// On the whole machine, at this moment. proc_loadavg(5) has it before a slash.
pub fn runnable_tasks() -> Option<usize> {
    read_to_string("/proc/loadavg").ok()?.split([' ', '/']).nth(3)?.parse().ok()
}

/// The fields with these numbers in proc_pid_stat(5). The third follows the name's `)`.
fn stat<const N: usize>(pid: Pid, numbers: [usize; N]) -> Option<[u64; N]> {
    let text = read_to_string(format!("/proc/{pid}/stat")).ok()?;
    let fields: Vec<_> = text.rsplit(')').next()?.split_whitespace().collect();
    Some(numbers.map(|number| fields.get(number - 3).and_then(|it| it.parse().ok()).unwrap_or(0)))
}

/// proc_pid_statm(5) calls this `data`.
fn writable_pages(pid: Pid) -> Option<u64> {
    read_to_string(format!("/proc/{pid}/statm")).ok()?.split_whitespace().nth(5)?.parse().ok()
}
