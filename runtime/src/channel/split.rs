//! Copying an offered message from both ends at once, each side with a single copy: its own, if the
//! other's buffer is in a heap, and otherwise the kernel's.
//!
//! The receiver asks the sender to write the front half, and reads the back half itself. Whoever
//! then takes the front first copies it, so the receiver waits only for a sender that is writing.
//! For a message as short as a [loan](super::loan) it waits on the spot, and otherwise for a record.
//! A message that the sender is to write whole is all front.

use std::num::NonZeroUsize;
use std::sync::LazyLock;

use super::Protocol;
use super::loan::is_lendable;
use super::peers::PeerId;
use super::requests::{RequestId, Stage};
use super::transfer::Transfer;
use crate::transport::{Cookie, FRAGMENT, Header};
use crate::valgrind;

/// Before Linux 5.10, a receiver that forked could lose a page that the sender was writing to its child.
static KEEPS_PINNED_PAGES: LazyLock<bool> = LazyLock::new(|| {
    let system = rustix::system::uname();
    let release = system.release().to_string_lossy();
    release.split(['.', '-']).map_while(|number| number.parse::<u32>().ok()).ge([5, 10])
});

/// What the receiver copies while the sender hears of its part, or it of the sender's end.
const HEAD_START: usize = FRAGMENT / 4;

impl Protocol {
    /// Where the sender could write the transfer's data.
    pub(super) fn split_target(&mut self, transfer: &Transfer) -> Option<NonZeroUsize> {
        let target = self.requests[transfer.receive].buffer.contiguous()?;
        // Valgrind would not see the sender's writes.
        let suits = transfer.fetchable
            && !self.feeds_reduction(transfer.receive)
            && !valgrind::is_running()
            && *KEEPS_PINNED_PAGES;
        NonZeroUsize::new(target.expose_provenance()).filter(|_| suits)
    }

    pub(super) fn split(&mut self, peer: PeerId, mut transfer: Transfer, target: NonZeroUsize) {
        let Transfer { offer, size, .. } = transfer;
        let half = size / 2 - HEAD_START;
        let request = Header::Place { send: offer.send, target, size: half };
        self.port.notify(&mut self.peers[peer].connection, request);
        self.fetch_back(peer, &mut transfer, half);
        let claim = self.port.shared_claim(offer.ticket);
        if claim.take_front() {
            self.finish_split(peer, transfer, false);
        } else if is_lendable(offer.size) {
            self.finish_split(peer, transfer, claim.await_front());
        } else {
            self.peers[peer].transfers.await_landing(transfer);
        }
    }

    /// The sender's part.
    pub(super) fn place(&mut self, peer: PeerId, id: RequestId, target: NonZeroUsize, size: usize) {
        let (operation, connection) = (&self.requests[id], &mut self.peers[peer].connection);
        let (Stage::Offered(_, ticket), Some(bytes)) = (operation.stage, operation.buffer.bytes())
        else {
            unreachable!("only a contiguous offer is split, and before it is pulled or answered")
        };
        let (claim, is_awaited) = (self.port.shared_claim(ticket), is_lendable(bytes.len()));
        let (node, receiver, bytes) = (self.port.node(), connection.address(), &bytes[..size]);
        let view = node.view(receiver, target.get(), size);
        // Valgrind would report the padding in the program's data.
        let needs_kernel = view.is_none() && !valgrind::is_running();
        let kernel = needs_kernel.then(|| node.reachable(receiver)).flatten();
        if (view.is_some() || kernel.is_some()) && claim.take_front() {
            let is_written = match view {
                Some(view) => {
                    // SAFETY: the receiver has lent so many bytes there, until it is told.
                    unsafe { view.as_ptr().copy_from(bytes.as_ptr().cast(), size) };
                    true
                }
                None => kernel.is_some_and(|it| it.write(target.get(), bytes)),
            };
            self.meters.single_copy_writes.add(is_written.into());
            if is_awaited {
                claim.end_front(is_written);
            } else {
                self.port.notify(connection, Header::Placed { send: id.into(), is_written });
                // The peer has likely spent that time writing for us.
                self.peers[peer].transfers.renew_patience();
            }
        }
    }

    pub(super) fn placed(&mut self, peer: PeerId, send: Cookie, is_written: bool) {
        let transfer = self.peers[peer].transfers.take_landed(send);
        self.finish_split(peer, transfer, is_written);
    }

    /// What the kernel could not copy comes through the wire.
    pub(super) fn finish_split(
        &mut self,
        peer: PeerId,
        mut transfer: Transfer,
        is_front_written: bool,
    ) {
        match (transfer.fetchable, is_front_written) {
            (true, true) => transfer.missing.end = 0,
            (true, false) => self.fetch_back(peer, &mut transfer, 0),
            (false, _) => {}
        }
        if transfer.missing.is_empty() {
            self.conclude(peer, transfer);
        } else {
            self.pull(peer, transfer);
        }
    }
}
