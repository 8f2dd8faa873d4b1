//! How much memory this process may have, so that work which cannot fit is refused and not killed.

use std::io::Read;
use std::sync::LazyLock;

/// The least of the machine's memory and of the limits on this process and its control group, in bytes.
pub fn limit() -> u64 {
    static LIMIT: LazyLock<u64> = LazyLock::new(|| {
        let limits = system_limits().into_iter().chain(group_limits());
        limits.min().unwrap_or(u64::MAX)
    });
    *LIMIT
}

/// If so many bytes do not fit, the words that say so: "needs … of memory, and there are …".
pub fn shortage(bytes: u64) -> Option<String> {
    let gigabytes = |bytes: u64| bytes as f64 / 1e9;
    (bytes > limit()).then(|| {
        format!(
            "needs {:.1} GB of memory, and there are {:.1} GB",
            gigabytes(bytes),
            gigabytes(limit())
        )
    })
}

#[cfg(unix)]
fn system_limits() -> Vec<u64> {
    // SAFETY: `sysconf` only reads a setting.
    let [pages, size] =
        [libc::_SC_PHYS_PAGES, libc::_SC_PAGESIZE].map(|name| unsafe { libc::sysconf(name) });
    let of_process = [libc::RLIMIT_AS, libc::RLIMIT_DATA].map(|resource| {
        let mut limit = libc::rlimit {
            rlim_cur: 0,
            rlim_max: 0,
        };
        // SAFETY: the pointer is to a live `rlimit`.
        let is_known = unsafe { libc::getrlimit(resource, &mut limit) } == 0;
        #[allow(clippy::unnecessary_cast)]
        is_known.then_some(limit.rlim_cur as u64)
    });
    let of_machine = (pages > 0 && size > 0).then(|| pages as u64 * size as u64);
    of_process
        .into_iter()
        .chain([of_machine])
        .flatten()
        .collect()
}

#[cfg(not(unix))]
fn system_limits() -> Vec<u64> {
    Vec::new()
}

/// Containers and Slurm's jobs are limited by a Linux control group, or by one above it.
fn group_limits() -> Vec<u64> {
    let read = |path: &std::path::Path| {
        let mut text = String::new();
        crate::files::open(path)
            .ok()?
            .read_to_string(&mut text)
            .ok()?;
        Some(text)
    };
    let groups = read("/proc/self/cgroup".as_ref()).unwrap_or_default();
    let group = groups.lines().find_map(|line| line.strip_prefix("0::/"));
    let folder = std::path::Path::new("/sys/fs/cgroup").join(group.unwrap_or_default());
    let limit = |folder: &std::path::Path| read(&folder.join("memory.max"))?.trim().parse().ok();
    folder.ancestors().filter_map(limit).collect()
}
