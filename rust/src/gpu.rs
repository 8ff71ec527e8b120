//! Communication that takes its turn on a CUDA stream, with `cudarc`'s streams and memory.

use std::borrow::Borrow;
use std::marker::PhantomData;
use std::sync::Arc;
use std::{mem, ptr};

use bytemuck::Pod;
use cudarc::driver::sys::CUdeviceptr;
use cudarc::driver::{CudaStream, DevicePtr, DevicePtrMut, SyncOnDrop};
use parking_lot::Mutex;
use runnel::channel::{Label, Plan, SendMode};
use runnel::collective::{Collective, Operands};
use runnel::datatype::{Buffer, Datatype};
use runnel::error::{Call, warn};
use runnel::gpu::{self, Enqueued, Enqueuing, Origin, Queue, Report, Setup};
use runnel::{cuda, error};

use crate::data::reduction;
use crate::error::call;
use crate::job::process;
use crate::post::Post;
use crate::stream::sealed;
use crate::{Communicator, Destination, Endpoint, Error, Number, Operation, Result};
use crate::{Source, Status, Stream};

/// A stream that stands for a CUDA stream. Its communicators have the `enqueue` calls, which
/// return at once, and whose operations run in order with the kernels.
///
/// Their buffers are as safe as a kernel's: `cudarc` orders any later use, and the drop, after them.
/// Like `cudarc` itself, they trust an implementation of its buffer traits.
///
/// ```no_run
/// use runnel_mpi::cudarc::driver::CudaContext;
/// use runnel_mpi::{GpuStream, Operation};
///
/// # runnel_mpi::run(|world| -> Result<(), Box<dyn std::error::Error>> {
/// let cuda = CudaContext::new(0)?.new_stream()?;
/// let comm = world.with_stream(GpuStream::new(&world, cuda.clone())?)?;
/// let mut gradient = cuda.clone_htod(&[1.0_f32; 1024])?;
/// comm.enqueue_allreduce(&mut gradient, Operation::Sum)?;
/// comm.stream().synchronize()?;
/// # Ok(()) }).unwrap();
/// ```
pub struct GpuStream<'job> {
    stream: Stream<'job>,
    cuda: Arc<CudaStream>,
    /// The first since the last `synchronize`.
    failure: Arc<Mutex<Option<Error>>>,
}

/// Tells what an enqueued receive has received.
#[derive(Clone, Debug, Default)]
pub struct Arrival(Arc<Mutex<Option<Status>>>);

impl Arrival {
    /// `None` until the CUDA stream is past the receive, and if that has failed.
    pub fn status(&self) -> Option<Status> {
        *self.0.lock()
    }
}

impl sealed::Carrier for GpuStream<'_> {
    fn attachment(&self, token: sealed::Token) -> sealed::Attachment {
        self.stream.attachment(token)
    }
}

impl<'job> GpuStream<'job> {
    /// Involves no other rank. The stream's context then lives until the process exits.
    pub fn new<S>(_within: &Endpoint<'job, S>, cuda: Arc<CudaStream>) -> Result<Self> {
        call!("GpuStream::new", |call| {
            cuda.context().bind_to_thread().map_err(|cause| error!(Other, "{cause}"))?;
            // The engine keeps pinned memory there.
            mem::forget(Arc::clone(cuda.context()));
            // SAFETY: only enqueue calls use the handle, and they borrow what keeps it alive.
            let stream = unsafe { cuda::Stream::adopt(cuda.cu_stream().expose_provenance()) }?;
            let unattended = |ending: gpu::Ending| ending.result.unwrap_or_else(warn);
            let setup = Setup { stream, enqueuing: Enqueuing::Explicit, unattended };
            let stream = Stream::of(process().gpu_stream(call, setup)?);
            Ok(Self { stream, cuda, failure: Arc::default() })
        })
    }

    /// What it stands for.
    pub fn cuda(&self) -> &Arc<CudaStream> {
        &self.cuda
    }

    /// Waits for the CUDA stream. Returns the first failure of an enqueued operation since the last
    /// such call, for example a message that was longer than its buffer.
    pub fn synchronize(&self) -> Result<()> {
        call!("synchronize", |_call| {
            self.cuda.synchronize().map_err(|cause| error!(Other, "{cause}"))
        })?;
        self.failure.lock().take().map_or(Ok(()), Err)
    }

    fn queue(&self) -> &Arc<Queue> {
        self.stream.shared.queue().expect("it was made as a GPU stream")
    }

    fn report(&self, arrival: Arrival) -> Report {
        let failure = Arc::clone(&self.failure);
        Box::new(move |ending| match ending.result.and_then(|()| Status::of(ending.status)) {
            Ok(status) => *arrival.0.lock() = Some(status),
            Err(cause) => _ = failure.lock().get_or_insert(Error::new(ending.origin.call, cause)),
        })
    }
}

impl<'job, S: Borrow<GpuStream<'job>>> Communicator<'job, S> {
    /// Holds later work on the CUDA stream until the send is complete.
    pub fn enqueue_send<T: Pod>(&self, data: &impl DevicePtr<T>, to: Destination) -> Result<()> {
        self.enqueue_scope(|scope| scope.send(data, to))
    }

    /// Holds later work on the CUDA stream until the message is in `room`.
    pub fn enqueue_receive<T: Pod>(
        &self,
        room: &mut impl DevicePtrMut<T>,
        from: Source,
    ) -> Result<Arrival> {
        self.enqueue_scope(|scope| scope.receive(room, from))
    }

    /// Holds later work on the CUDA stream until `data` is the combination of all ranks'.
    pub fn enqueue_allreduce<T: Number>(
        &self,
        data: &mut impl DevicePtrMut<T>,
        operation: Operation,
    ) -> Result<()> {
        let (stream, size) = (self.stream().borrow(), data.num_bytes());
        call!("enqueue_allreduce", |call| {
            let (address, _order) = data.device_ptr_mut(&stream.cuda);
            // SAFETY: `_order` is dropped once the whole operation is on the CUDA stream.
            let receive = unsafe { on_device(address, size) }?;
            let operands = Operands { send: None, receive, reduction: reduction::<T>(operation)? };
            let (queue, members) = (stream.queue(), &self.post.members);
            let allreduce = Collective::Allreduce(operands);
            let operation =
                gpu::Operation::collective(origin(call), queue, members, allreduce, false)?;
            queue.run(operation, stream.report(Arrival::default()))
        })
    }

    /// Lets `body` start operations that do not hold the CUDA stream, and launch kernels on other
    /// buffers. Then holds the stream until all of them are complete, even if `body` has failed:
    /// what is enqueued cannot be cancelled.
    pub fn enqueue_scope<'env, T>(
        &'env self,
        body: impl FnOnce(&mut GpuScope<'env>) -> Result<T>,
    ) -> Result<T>
    where
        'job: 'env,
    {
        let (started, orders) = Default::default();
        let (post, stream) = (&self.post, self.stream().borrow());
        let mut scope = GpuScope { post, stream, started, orders, buffers: PhantomData };
        let outcome = body(&mut scope);
        let ended = call!("the end of enqueue_scope", |_call| {
            let waits = scope.started.iter().map(|(it, to)| (it, scope.stream.report(to.clone())));
            Enqueued::wait_all(waits.collect()).map_err(|(cause, _)| cause)
        });
        outcome.and_then(|value| ended.map(|()| value))
    }
}

/// Enqueues the start of operations, on buffers that stay borrowed until their wait is enqueued.
pub struct GpuScope<'env> {
    post: &'env Post,
    stream: &'env GpuStream<'env>,
    started: Vec<(Enqueued, Arrival)>,
    /// As they are dropped, they have later uses of the buffers wait for the CUDA stream.
    orders: Vec<SyncOnDrop<'env>>,
    /// Invariant, or a shorter borrow could pass for one of `'env`.
    buffers: PhantomData<&'env mut &'env ()>,
}

impl<'env> GpuScope<'env> {
    /// Enqueues the start of a send.
    pub fn send<T: Pod>(&mut self, data: &'env impl DevicePtr<T>, to: Destination) -> Result<()> {
        call!("enqueued send", |call| {
            let plan = Plan::Send(self.post.destination(to)?, SendMode::Standard);
            self.start(call, plan, data.device_ptr(&self.stream.cuda), data.num_bytes()).map(drop)
        })
    }

    /// Enqueues the start of a receive.
    pub fn receive<T: Pod>(
        &mut self,
        room: &'env mut impl DevicePtrMut<T>,
        from: Source,
    ) -> Result<Arrival> {
        call!("enqueued receive", |call| {
            let (plan, size) = (Plan::Receive(self.post.pattern(from)?), room.num_bytes());
            self.start(call, plan, room.device_ptr_mut(&self.stream.cuda), size)
        })
    }

    fn start(
        &mut self,
        call: &'static Call,
        plan: Plan,
        (address, order): (CUdeviceptr, SyncOnDrop<'env>),
        size: usize,
    ) -> error::Result<Arrival> {
        self.orders.push(order);
        // SAFETY: `order` is dropped with the scope, which enqueues nothing after that.
        let (buffer, queue) = (unsafe { on_device(address, size) }?, self.stream.queue());
        let request =
            Enqueued::new(queue, gpu::Operation::message(origin(call), queue, plan, buffer)?);
        request.start()?;
        let arrival = Arrival::default();
        self.started.push((request, arrival.clone()));
        Ok(arrival)
    }
}

fn origin(call: &'static Call) -> Origin {
    Origin { call, label: Label::default(), kept: Box::new(()) }
}

/// # Safety
/// The memory lasts until the CUDA stream is past all that is enqueued for it.
unsafe fn on_device(address: CUdeviceptr, size: usize) -> error::Result<Buffer> {
    if size == 0 {
        return Ok(Buffer::EMPTY);
    }
    let base = ptr::with_exposed_provenance_mut(address as usize);
    // SAFETY: the caller's promise is enough, since only copies on the stream touch device memory.
    let buffer = unsafe { Buffer::new(base, size, Datatype::BYTE) };
    if !buffer.is_on_device() {
        return Err(error!(Buffer, "the buffer at {base:p} is not in device or managed memory"));
    }
    Ok(buffer)
}
