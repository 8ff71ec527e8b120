//! [`Signals`] as a table.

use std::ffi::c_void;
use std::os::fd::BorrowedFd;

use super::values::{Object, Outcome, Owned, Slice, State, Text};
use crate::error::Result;
use crate::transport::fabric::{Pollable, Signal, Signals};

#[repr(C)]
pub struct SignalsTable {
    object: Object,
    descriptor: extern "C" fn(State<'_>) -> BorrowedFd<'_>,
    arm: extern "C" fn(State) -> bool,
    address: extern "C" fn(State) -> Owned,
    send: extern "C" fn(State, u32, Slice, Slice) -> Outcome<()>,
    poll: extern "C" fn(State, *mut c_void, Deliver) -> bool,
}

/// Takes the listener that `poll` was given.
type Deliver = unsafe extern "C" fn(*mut c_void, Heard);

#[repr(C, u32)]
enum Heard<'a> {
    Datagram(Slice<'a>),
    Unreachable(u32, Text<'a>),
}

impl SignalsTable {
    pub fn export(signals: Box<dyn Signals>) -> Self {
        Self { object: Object::new(signals), descriptor, arm, address, send, poll }
    }
}

fn shared(state: State<'_>) -> &dyn Signals {
    // SAFETY: the functions below are called only with their own table's object.
    unsafe { state.shared::<Box<dyn Signals>>().as_ref() }
}

fn exclusive(state: State<'_>) -> &mut dyn Signals {
    // SAFETY: as above, and those that use this stand for methods that take `&mut self`.
    unsafe { state.exclusive::<Box<dyn Signals>>().as_mut() }
}

extern "C" fn descriptor(state: State<'_>) -> BorrowedFd<'_> {
    shared(state).descriptor()
}

extern "C" fn arm(state: State) -> bool {
    exclusive(state).arm()
}

extern "C" fn address(state: State) -> Owned {
    Owned::new(shared(state).address())
}

extern "C" fn send(state: State, process: u32, address: Slice, datagram: Slice) -> Outcome<()> {
    Outcome::of(exclusive(state).send(process, address.get(), datagram.get()))
}

extern "C" fn poll(state: State, listener: *mut c_void, deliver: Deliver) -> bool {
    exclusive(state).poll(&mut |signal| {
        let heard = match signal {
            Signal::Datagram(datagram) => Heard::Datagram(Slice::of(datagram)),
            Signal::Unreachable { process, cause } => Heard::Unreachable(process, Text::of(cause)),
        };
        // SAFETY: the two came together, and that call has not returned.
        unsafe { deliver(listener, heard) }
    })
}

impl Pollable for SignalsTable {
    fn descriptor(&self) -> BorrowedFd<'_> {
        (self.descriptor)(self.object.state())
    }

    fn arm(&mut self) -> bool {
        (self.arm)(self.object.state())
    }
}

impl Signals for SignalsTable {
    fn address(&self) -> Vec<u8> {
        (self.address)(self.object.state()).into_vec()
    }

    fn send(&mut self, process: u32, address: &[u8], datagram: &[u8]) -> Result<()> {
        (self.send)(self.object.state(), process, Slice::of(address), Slice::of(datagram)).get()
    }

    fn poll(&mut self, mut listener: &mut dyn FnMut(Signal<'_>)) -> bool {
        /// # Safety
        /// `listener` is the pointer that is made below, and this `poll` has not returned.
        unsafe extern "C" fn deliver(listener: *mut c_void, heard: Heard) {
            // SAFETY: the caller's promise.
            let listener = unsafe { &mut *listener.cast::<&mut dyn FnMut(Signal<'_>)>() };
            listener(match heard {
                Heard::Datagram(datagram) => Signal::Datagram(datagram.get()),
                Heard::Unreachable(process, cause) => {
                    Signal::Unreachable { process, cause: cause.get() }
                }
            });
        }
        (self.poll)(self.object.state(), (&raw mut listener).cast(), deliver)
    }
}
