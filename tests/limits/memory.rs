//! An allocator that counts for each thread, and refuses to go far past any test's cap.
#![allow(unsafe_code, reason = "an allocator is unsafe to implement")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

/// Past this the process ends, before a runaway test can exhaust the machine.
const HARD_CAP: isize = 2 << 30;

/// Bytes of heap.
#[derive(Clone, Copy, Debug)]
pub struct Usage {
    held: isize,
    /// The most held at once.
    pub peak: isize,
    /// All that was ever asked for. Copying that is quadratic shows here.
    pub total: isize,
}

const UNUSED: Usage = Usage { held: 0, peak: 0, total: 0 };

thread_local! {
    static USAGE: Cell<Usage> = const { Cell::new(UNUSED) };
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: all memory comes from, and goes back to, the system's allocator.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let (before, size) = (USAGE.get(), layout.size() as isize);
        let held = before.held.saturating_add(size);
        if held > HARD_CAP {
            return std::ptr::null_mut();
        }
        USAGE.set(Usage { held, peak: before.peak.max(held), total: before.total + size });
        // SAFETY: the caller's promises are those that `System` needs.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        USAGE.set(Usage { held: USAGE.get().held - layout.size() as isize, ..USAGE.get() });
        // SAFETY: the pointer came from `System`, with this layout.
        unsafe { System.dealloc(pointer, layout) }
    }
}

pub fn measure(work: impl FnOnce()) -> Usage {
    USAGE.set(UNUSED);
    work();
    USAGE.get()
}

#[track_caller]
pub fn within_mebibytes(cap: isize, work: impl FnOnce()) {
    let peak = measure(work).peak;
    assert!(peak <= cap << 20, "held {} MiB, over the cap of {cap}", peak >> 20);
}
