//! How many processes checkpoints may take. The user's shell and editor count against the same limits.

use nix::sys::resource::{Resource, getrlimit};
use std::fs::{self, read_to_string};
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// A quarter of what was left when the first run began.
static FOR_ALL_RUNS: LazyLock<u64> = LazyLock::new(|| {
    left_to_user().into_iter().chain(left_to_cgroup()).min().unwrap_or(u64::MAX) / 4
});
static RUNS: AtomicU64 = AtomicU64::new(0);

/// One run's part of the processes. It shrinks while there are other runs.
pub struct Allowance(());

impl Allowance {
    pub fn take() -> Allowance {
        RUNS.fetch_add(1, Relaxed);
        Allowance(())
    }

    pub fn processes(&self) -> usize {
        (*FOR_ALL_RUNS / RUNS.load(Relaxed)) as usize
    }
}

impl Drop for Allowance {
    fn drop(&mut self) {
        RUNS.fetch_sub(1, Relaxed);
    }
}

/// `ulimit -u` counts every thread of every process that the user has.
fn left_to_user() -> Option<u64> {
    /// Counting takes time, and under a limit this high it would change nothing.
    const PLENTY: u64 = 10_000;
    let (limit, _) = getrlimit(Resource::RLIMIT_NPROC).ok().filter(|(soft, _)| *soft < PLENTY)?;
    let user = nix::unistd::getuid().as_raw();
    let threads = |process: fs::DirEntry| {
        process.file_name().to_str()?.parse::<u32>().ok()?;
        process.metadata().ok().filter(|metadata| metadata.uid() == user)?;
        Some(fs::read_dir(process.path().join("task")).ok()?.count() as u64)
    };
    Some(limit.saturating_sub(fs::read_dir("/proc").ok()?.flatten().filter_map(threads).sum()))
}

/// systemd's `TasksMax` and Docker's `--pids-limit`, on our control group or any above it.
fn left_to_cgroup() -> Option<u64> {
    let groups = read_to_string("/proc/self/cgroup").ok()?;
    let own = groups.lines().find_map(|line| line.strip_prefix("0::/"))?;
    let left = |group: &Path| {
        let number = |name| read_to_string(group.join(name)).ok()?.trim().parse::<u64>().ok();
        Some(number("pids.max")?.saturating_sub(number("pids.current")?))
    };
    Path::new("/sys/fs/cgroup").join(own).ancestors().filter_map(left).min()
}
