//! [`Wire`] as a table.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::os::fd::BorrowedFd;

use super::values::{Object, Outcome, Owned, Slice, State, Text};
use crate::error::Result;
use crate::transport::Bytes;
use crate::transport::fabric::{Event, Head, LinkId, Pollable, Region, Token, TransferId, Wire};

#[repr(C)]
pub struct WireTable {
    object: Object,
    descriptor: extern "C" fn(State<'_>) -> BorrowedFd<'_>,
    arm: extern "C" fn(State) -> bool,
    open: extern "C" fn(State, u32) -> Outcome<Owned>,
    connect: extern "C" fn(State, u32, Slice) -> Outcome<()>,
    send: extern "C" fn(State, u32, &Head, Body),
    expect: unsafe extern "C" fn(State, &Transfer, &mut Token) -> bool,
    push: unsafe extern "C" fn(State, &Transfer, &Token),
    poll: extern "C" fn(State, *mut c_void, Deliver) -> bool,
}

type Body<'a> = Slice<'a, MaybeUninit<u8>>;

/// Takes the listener that `poll` was given.
type Deliver = unsafe extern "C" fn(*mut c_void, Happened);

#[repr(C, u32)]
enum Happened<'a> {
    Packet(Slice<'a>, Body<'a>),
    Landed(u64),
    Pushed(u64),
    Broken(u32, Text<'a>),
}

#[repr(C)]
struct Transfer {
    link: u32,
    name: u64,
    start: *mut u8,
    length: usize,
}

impl Transfer {
    fn new(link: LinkId, name: TransferId, Region { start, length }: Region) -> Self {
        Self { link: link.0, name: name.0, start, length }
    }

    fn parts(&self) -> (LinkId, TransferId, Region) {
        let &Self { link, name, start, length } = self;
        (LinkId(link), TransferId(name), Region { start, length })
    }
}

impl WireTable {
    pub fn export(wire: Box<dyn Wire>) -> Self {
        Self { object: Object::new(wire), descriptor, arm, open, connect, send, expect, push, poll }
    }
}

fn exclusive(state: State<'_>) -> &mut dyn Wire {
    // SAFETY: the functions below are called only with their own table's object, and those that
    // use this stand for methods that take `&mut self`.
    unsafe { state.exclusive::<Box<dyn Wire>>().as_mut() }
}

extern "C" fn descriptor(state: State<'_>) -> BorrowedFd<'_> {
    // SAFETY: it is this table's object.
    unsafe { state.shared::<Box<dyn Wire>>() }.descriptor()
}

extern "C" fn arm(state: State) -> bool {
    exclusive(state).arm()
}

extern "C" fn open(state: State, link: u32) -> Outcome<Owned> {
    Outcome::of(exclusive(state).open(LinkId(link)).map(Owned::new))
}

extern "C" fn connect(state: State, link: u32, greeting: Slice) -> Outcome<()> {
    Outcome::of(exclusive(state).connect(LinkId(link), greeting.get()))
}

extern "C" fn send(state: State, link: u32, head: &Head, body: Body) {
    exclusive(state).send(LinkId(link), head, body.get());
}

/// # Safety
/// As for [`Wire::expect`].
unsafe extern "C" fn expect(state: State, transfer: &Transfer, token: &mut Token) -> bool {
    let (link, name, into) = transfer.parts();
    // SAFETY: the caller has made the same promise.
    unsafe { exclusive(state).expect(link, name, into) }.map(|made| *token = made).is_some()
}

/// # Safety
/// As for [`Wire::push`].
unsafe extern "C" fn push(state: State, transfer: &Transfer, token: &Token) {
    let (link, name, from) = transfer.parts();
    // SAFETY: the caller has made the same promise.
    unsafe { exclusive(state).push(link, name, token, from) }
}

extern "C" fn poll(state: State, listener: *mut c_void, deliver: Deliver) -> bool {
    exclusive(state).poll(&mut |event| {
        let happened = match event {
            Event::Packet { head, body } => Happened::Packet(Slice::of(head), Slice::of(body)),
            Event::Landed(transfer) => Happened::Landed(transfer.0),
            Event::Pushed(transfer) => Happened::Pushed(transfer.0),
            Event::Broken { link, cause } => Happened::Broken(link.0, Text::of(cause)),
        };
        // SAFETY: the two came together, and that call has not returned.
        unsafe { deliver(listener, happened) }
    })
}

impl Pollable for WireTable {
    fn descriptor(&self) -> BorrowedFd<'_> {
        (self.descriptor)(self.object.state())
    }

    fn arm(&mut self) -> bool {
        (self.arm)(self.object.state())
    }
}

impl Wire for WireTable {
    fn open(&mut self, link: LinkId) -> Result<Vec<u8>> {
        (self.open)(self.object.state(), link.0).get().map(Owned::into_vec)
    }

    fn connect(&mut self, link: LinkId, greeting: &[u8]) -> Result<()> {
        (self.connect)(self.object.state(), link.0, Slice::of(greeting)).get()
    }

    fn send(&mut self, link: LinkId, head: &Head, body: &Bytes) {
        (self.send)(self.object.state(), link.0, head, Slice::of(body));
    }

    unsafe fn expect(&mut self, link: LinkId, transfer: TransferId, into: Region) -> Option<Token> {
        let (transfer, mut token) = (Transfer::new(link, transfer, into), Token::default());
        // SAFETY: the caller has made the same promise.
        unsafe { (self.expect)(self.object.state(), &transfer, &mut token) }.then_some(token)
    }

    unsafe fn push(&mut self, link: LinkId, transfer: TransferId, token: &Token, from: Region) {
        // SAFETY: the caller has made the same promise.
        unsafe { (self.push)(self.object.state(), &Transfer::new(link, transfer, from), token) }
    }

    fn poll(&mut self, mut listener: &mut dyn FnMut(Event<'_>)) -> bool {
        /// # Safety
        /// `listener` is the pointer that is made below, and this `poll` has not returned.
        unsafe extern "C" fn deliver(listener: *mut c_void, happened: Happened) {
            // SAFETY: the caller's promise.
            let listener = unsafe { &mut *listener.cast::<&mut dyn FnMut(Event<'_>)>() };
            listener(match happened {
                Happened::Packet(head, body) => {
                    Event::Packet { head: head.get(), body: body.get() }
                }
                Happened::Landed(transfer) => Event::Landed(TransferId(transfer)),
                Happened::Pushed(transfer) => Event::Pushed(TransferId(transfer)),
                Happened::Broken(link, cause) => {
                    Event::Broken { link: LinkId(link), cause: cause.get() }
                }
            });
        }
        (self.poll)(self.object.state(), (&raw mut listener).cast(), deliver)
    }
}
