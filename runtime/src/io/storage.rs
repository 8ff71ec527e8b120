//! One process's descriptor of a file. Every system call of MPI-IO is here.

use std::ffi::OsStr;
use std::fmt::Display;
use std::io;
use std::mem::MaybeUninit;
use std::ops::Range;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, IntoRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::{self, Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::{Mutex, MutexGuard, RwLock};
use rustix::fs::{self, FallocateFlags, FileType, OFlags, SeekFrom, Stat};
use rustix::io::{Errno, retry_on_intr};

use super::{Direction, Mode};
use crate::error;
use crate::error::{Error, ErrorClass, Result};
use crate::shortage::explain;

/// The program's data may have padding that it never wrote.
pub type Byte = MaybeUninit<u8>;

/// With ROMIO these choose a driver. Here the kernel does, so they are dropped.
const PREFIXES: [&str; 9] =
    ["daos:", "gpfs:", "ime:", "lustre:", "nfs:", "panfs:", "pvfs2:", "ufs:", "xfs:"];

/// Absolute, so that a file is deleted on closing wherever the program has gone by then.
pub fn path_of(name: &[u8]) -> Result<PathBuf> {
    let without = |prefix: &&str| {
        let (start, rest) = name.split_at_checked(prefix.len())?;
        start.eq_ignore_ascii_case(prefix.as_bytes()).then_some(rest)
    };
    match Path::new(OsStr::from_bytes(PREFIXES.iter().find_map(without).unwrap_or(name))) {
        path if path.as_os_str().is_empty() => Err(error!(BadFile, "filename is empty")),
        path => Ok(path::absolute(path).unwrap_or_else(|_| path.into())),
    }
}

pub fn delete(path: &Path) -> Result<()> {
    fs::unlink(path).map_err(|cause| failure("delete", path, cause))
}

fn failure(action: impl Display, path: &Path, cause: Errno) -> Error {
    let class = match cause {
        Errno::ACCESS | Errno::PERM => ErrorClass::Access,
        Errno::BUSY | Errno::TXTBSY => ErrorClass::FileInUse,
        Errno::DQUOT => ErrorClass::Quota,
        Errno::EXIST => ErrorClass::FileExists,
        Errno::FBIG | Errno::NOSPC => ErrorClass::NoSpace,
        Errno::ISDIR | Errno::LOOP | Errno::NAMETOOLONG | Errno::NOTDIR => ErrorClass::BadFile,
        Errno::NOENT => ErrorClass::NoSuchFile,
        Errno::ROFS => ErrorClass::ReadOnly,
        _ => ErrorClass::InputOutput,
    };
    Error::new(class, format_args!("cannot {action} {path:?}: {}", explain(cause)))
}

/// What a function of the C library returned.
fn checked(result: isize) -> Result<usize, Errno> {
    let last = |_| Errno::from_io_error(&io::Error::last_os_error()).unwrap_or(Errno::IO);
    usize::try_from(result).map_err(last)
}

pub struct Storage {
    path: PathBuf,
    /// `None` once it is closed.
    descriptor: RwLock<Option<OwnedFd>>,
    at_opening: Stat,
    is_dirty: AtomicBool,
    /// The kernel tells only once that it could not write data back, but the data stays lost.
    loss: Mutex<Option<Error>>,
    /// Threads share the descriptor, and so its locks.
    locker: Mutex<()>,
    /// NFS keeps pages on each host, and only a lock makes it fetch and store just the right bytes.
    always_locks: bool,
}

impl Storage {
    pub fn open(path: &Path, flags: OFlags, permissions: u32) -> Result<Self> {
        let open = || {
            let descriptor = fs::open(path, flags | OFlags::CLOEXEC, permissions.into())?;
            match fs::fstat(&descriptor)? {
                stat if FileType::from_raw_mode(stat.st_mode).is_dir() => Err(Errno::ISDIR),
                stat => Ok((descriptor, stat)),
            }
        };
        let (descriptor, at_opening) =
            retry_on_intr(open).map_err(|it| failure("open", path, it))?;
        let (is_dirty, loss, locker) = Default::default();
        let (descriptor, always_locks) = (RwLock::new(Some(descriptor)), false);
        Ok(Self { path: path.into(), descriptor, at_opening, is_dirty, loss, locker, always_locks })
    }

    /// For a file that processes on so many hosts have open.
    pub fn shared_by(self, hosts: usize, mode: Mode) -> Self {
        let is_on_nfs = |file: BorrowedFd| {
            let mut about = MaybeUninit::<libc::statfs>::uninit();
            // SAFETY: the call fills the structure if it succeeds.
            unsafe {
                checked(libc::fstatfs(file.as_raw_fd(), about.as_mut_ptr()) as isize)?;
                Ok(about.assume_init().f_type == libc::NFS_SUPER_MAGIC)
            }
        };
        let always_locks =
            hosts > 1 && mode.writes && self.call("inspect", is_on_nfs).is_ok_and(|it| it);
        Self { always_locks, ..self }
    }

    /// Repeats a call that a signal interrupts.
    fn call<T>(
        &self,
        action: &str,
        mut call: impl FnMut(BorrowedFd) -> Result<T, Errno>,
    ) -> Result<T> {
        let descriptor = self.descriptor.read();
        retry_on_intr(|| call(descriptor.as_ref().ok_or(Errno::BADF)?.as_fd()))
            .map_err(|cause| failure(action, &self.path, cause))
    }

    /// Whether its size tells how much can be read.
    pub fn is_regular(&self) -> bool {
        FileType::from_raw_mode(self.at_opening.st_mode).is_file()
    }

    /// Fills `bytes` as far as the file goes, and returns how far that is.
    pub fn read(&self, position: usize, bytes: &mut [Byte]) -> Result<usize> {
        let mut done = 0;
        while done < bytes.len() {
            let (rest, at) = (&mut bytes[done..], (position + done) as i64);
            // SAFETY: `rest` may be written.
            let read = |file: BorrowedFd| unsafe {
                checked(libc::pread(file.as_raw_fd(), rest.as_mut_ptr().cast(), rest.len(), at))
            };
            match self.call("read", read)? {
                0 => break,
                length => done += length,
            }
        }
        Ok(done)
    }

    pub fn write(&self, position: usize, bytes: &[Byte]) -> Result<()> {
        let mut done = 0;
        while done < bytes.len() {
            let (rest, at) = (&bytes[done..], (position + done) as i64);
            done += self.call("write", |file| {
                // SAFETY: `rest` may be read.
                match unsafe {
                    libc::pwrite(file.as_raw_fd(), rest.as_ptr().cast(), rest.len(), at)
                } {
                    0 => Err(Errno::NOSPC),
                    result => checked(result),
                }
            })?;
            self.is_dirty.store(true, Ordering::Relaxed);
        }
        Ok(())
    }

    pub fn size(&self) -> Result<usize> {
        Ok(self.call("find the end of", |file| fs::seek(file, SeekFrom::End(0)))? as usize)
    }

    pub fn resize(&self, size: usize) -> Result<()> {
        self.is_dirty.store(true, Ordering::Relaxed);
        self.call("resize", |file| fs::ftruncate(file, size as u64))
    }

    /// Nobody else may write meanwhile.
    pub fn preallocate(&self, size: usize) -> Result<()> {
        const ZEROS: usize = 1 << 20;
        self.is_dirty.store(true, Ordering::Relaxed);
        let allocate =
            |file: BorrowedFd| match fs::fallocate(file, FallocateFlags::empty(), 0, size as u64) {
                Err(Errno::OPNOTSUPP) => Ok(false),
                result => result.map(|()| true),
            };
        if size == 0 || self.call("allocate space for", allocate)? {
            return Ok(());
        }
        let zeros = vec![Byte::new(0); ZEROS];
        let extend = |position| self.write(position, &zeros[..ZEROS.min(size - position)]);
        (self.size()?..size).step_by(ZEROS).try_for_each(extend)
    }

    /// Takes these permissions away.
    pub fn forbid(&self, permissions: u32) -> Result<()> {
        let left = self.at_opening.st_mode & 0o7777 & !permissions;
        self.call("set the permissions of", |file| fs::fchmod(file, left.into()))
    }

    /// Gets this process's writes to the device.
    pub fn sync(&self) -> Result<()> {
        let mut loss = self.loss.lock();
        if self.is_dirty.swap(false, Ordering::Relaxed) {
            // SAFETY: it takes no pointer.
            let fdatasync = |file: BorrowedFd| unsafe { libc::fdatasync(file.as_raw_fd()) };
            let sync = |file: BorrowedFd| match checked(fdatasync(file) as isize) {
                // It is a device that keeps nothing back.
                Err(Errno::INVAL) => Ok(()),
                result => result.map(drop),
            };
            *loss = self.call("write back", sync).err().or(loss.take());
        }
        loss.clone().map_or(Ok(()), Err)
    }

    /// A network file system may report a failed write only now.
    pub fn close(&self) -> Result<()> {
        let Some(descriptor) = self.descriptor.write().take() else { return Ok(()) };
        // SAFETY: the descriptor was owned. Linux closes it even if the call is interrupted.
        match checked(unsafe { libc::close(descriptor.into_raw_fd()) } as isize) {
            Ok(_) | Err(Errno::INTR) => Ok(()),
            Err(cause) => Err(failure("close", &self.path, cause)),
        }
    }

    /// Spares another file that has taken the name since.
    pub fn delete(&self) -> Result<()> {
        let identity = |stat: &Stat| (stat.st_dev, stat.st_ino);
        let result = match fs::stat(&self.path) {
            Ok(now) if identity(&now) != identity(&self.at_opening) => Ok(()),
            found => found.and_then(|_| fs::unlink(&self.path)),
        };
        match result {
            Ok(()) | Err(Errno::NOENT) => Ok(()),
            Err(cause) => Err(failure("delete", &self.path, cause)),
        }
    }

    /// Comes before an access to the bytes, of which there is at least one. If that needs a lock,
    /// it waits until no conflicting access holds any of them.
    pub fn claim(
        &self,
        direction: Direction,
        bytes: Range<usize>,
        is_atomic: bool,
    ) -> Result<Option<Lock<'_>>> {
        if !is_atomic && !self.always_locks {
            return Ok(None);
        }
        let _locker = self.locker.lock();
        let kind = if direction == Direction::Read { libc::F_RDLCK } else { libc::F_WRLCK };
        self.set_lock(kind, bytes)?;
        Ok(Some(Lock { storage: self, _locker }))
    }

    /// This kind of lock belongs to the descriptor, so the program cannot end it by closing another.
    fn set_lock(&self, kind: libc::c_int, bytes: Range<usize>) -> Result<()> {
        let lock = libc::flock {
            l_type: kind as _,
            l_whence: libc::SEEK_SET as _,
            l_start: bytes.start as _,
            l_len: bytes.len() as _,
            l_pid: 0,
        };
        // SAFETY: the command takes a pointer to a `flock`.
        let set = |file: BorrowedFd| unsafe {
            checked(libc::fcntl(file.as_raw_fd(), libc::F_OFD_SETLKW, &lock) as isize)
        };
        self.call("lock a part of", set).map(drop)
    }
}

pub struct Lock<'a> {
    storage: &'a Storage,
    _locker: MutexGuard<'a, ()>,
}

impl Drop for Lock<'_> {
    fn drop(&mut self) {
        // No length means the whole file. Other ranks would wait for ever for a lock that stayed.
        self.storage.set_lock(libc::F_UNLCK, 0..0).unwrap_or_else(|cause| error::fatal(cause));
    }
}
