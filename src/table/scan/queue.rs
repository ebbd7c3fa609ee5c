//! Carries the results of numbered tasks from many threads to one, in order and in bounded memory.

use std::collections::VecDeque;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

/// The taker is woken for no less than this, or for the end of a task.
const WAKING_BYTES: usize = 256 << 10;
/// What the task that is being taken may have waiting, whatever the later ones hold.
const FIRST_TASK_BYTES: usize = 8 << 20;

struct Task<T> {
    items: VecDeque<(T, usize)>,
    bytes: usize,
    is_ended: bool,
}

struct State<T> {
    /// The tasks that are claimed and not yet wholly taken.
    tasks: VecDeque<Task<T>>,
    /// The number of `tasks[0]`.
    first: usize,
    bytes: usize,
    waiting_workers: usize,
    is_taker_waiting: bool,
    is_closed: bool,
}

/// What the taker gets.
pub(super) enum Taken<T> {
    Item(T),
    EndOfTask,
    EndOfAll,
}

pub(super) struct OrderedQueue<T> {
    state: Mutex<State<T>>,
    has_room: Condvar,
    has_items: Condvar,
    task_count: usize,
    max_tasks_ahead: usize,
    max_bytes: usize,
}

impl<T> OrderedQueue<T> {
    pub fn new(task_count: usize, max_tasks_ahead: usize, max_bytes: usize) -> Self {
        let state = Mutex::new(State {
            tasks: VecDeque::new(),
            first: 0,
            bytes: 0,
            waiting_workers: 0,
            is_taker_waiting: false,
            is_closed: false,
        });
        let (has_room, has_items) = (Condvar::new(), Condvar::new());
        Self { state, has_room, has_items, task_count, max_tasks_ahead, max_bytes }
    }

    fn lock(&self) -> MutexGuard<'_, State<T>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Waits for `has_room`. `None` means that the queue was closed.
    fn wait_for(&self, has_room: impl Fn(&State<T>) -> bool) -> Option<MutexGuard<'_, State<T>>> {
        let mut state = self.lock();
        while !state.is_closed && !has_room(&state) {
            state.waiting_workers += 1;
            state = self.has_room.wait(state).unwrap_or_else(PoisonError::into_inner);
            state.waiting_workers -= 1;
        }
        (!state.is_closed).then_some(state)
    }

    /// The number of the next task to work on.
    pub fn claim(&self) -> Option<usize> {
        let mut state = self.wait_for(|state| match state.tasks.len() {
            0 => true,
            ahead => ahead < self.max_tasks_ahead && state.bytes < self.max_bytes,
        })?;
        let number = state.first + state.tasks.len();
        (number < self.task_count).then(|| {
            state.tasks.push_back(Task { items: VecDeque::new(), bytes: 0, is_ended: false });
            number
        })
    }

    /// Adds an item to a claimed task, and waits until there is room for another. Returns false
    /// if the worker should stop.
    pub fn push(&self, number: usize, item: T, bytes: usize) -> bool {
        let mut state = self.lock();
        if state.is_closed {
            return false;
        }
        let index = number - state.first;
        state.bytes += bytes;
        let task = &mut state.tasks[index];
        task.items.push_back((item, bytes));
        task.bytes += bytes;
        if index == 0 && task.bytes >= WAKING_BYTES && state.is_taker_waiting {
            self.has_items.notify_one();
        }
        drop(state);
        self.wait_for(|state| match number == state.first {
            true => state.tasks[0].bytes < FIRST_TASK_BYTES,
            false => state.bytes < self.max_bytes,
        })
        .is_some()
    }

    /// Adds the last item of a claimed task.
    pub fn end(&self, number: usize, item: T) {
        let mut state = self.lock();
        let index = number - state.first;
        state.tasks[index].items.push_back((item, 0));
        state.tasks[index].is_ended = true;
        if index == 0 && state.is_taker_waiting {
            self.has_items.notify_one();
        }
    }

    /// Waits for what comes next in the order of the tasks.
    pub fn take(&self) -> Taken<T> {
        let mut state = self.lock();
        let taken = loop {
            if state.first == self.task_count {
                return Taken::EndOfAll;
            }
            if let Some(task) = state.tasks.front_mut() {
                if let Some((item, bytes)) = task.items.pop_front() {
                    task.bytes -= bytes;
                    state.bytes -= bytes;
                    break Taken::Item(item);
                }
                if task.is_ended {
                    state.tasks.pop_front();
                    state.first += 1;
                    break Taken::EndOfTask;
                }
            }
            state.is_taker_waiting = true;
            state = self.has_items.wait(state).unwrap_or_else(PoisonError::into_inner);
            state.is_taker_waiting = false;
        };
        if state.waiting_workers > 0 {
            self.has_room.notify_all();
        }
        taken
    }

    /// Makes every worker stop at its next call.
    pub fn close(&self) {
        self.lock().is_closed = true;
        self.has_room.notify_all();
    }
}
