//! Programs that would break a stream's promise, or reach a buffer in flight, do not compile.
//!
//! Each is checked for the error that it should draw, which rustdoc's `compile_fail` does not do.

use std::path::PathBuf;
use std::{env, fs};

use runnel_tests::Job;

/// A name, the compiler's error, and the body of a job.
const PROGRAMS: &[(&str, &str, &str)] = &[
    (
        "nothing wrong",
        "",
        "let comm = world.with_stream(stream)?; elsewhere(move || comm.barrier());",
    ),
    ("a shared stream", "E0277", "elsewhere(|| stream.progress());"),
    ("a shared communicator", "E0277", "elsewhere(|| world.barrier());"),
    (
        "a communicator that leaves its stream behind",
        "E0277",
        "let comm = world.with_stream(&stream)?; elsewhere(move || comm.barrier());",
    ),
    (
        "a stream that leaves its communicator behind",
        "E0505",
        "let comm = world.with_stream(&stream)?; elsewhere(move || drop(stream)); comm.barrier()?;",
    ),
    (
        "a request on another thread",
        "E0277",
        "let request = world.start_barrier()?; elsewhere(move || request.wait());",
    ),
    (
        "a communicator that leaves its request behind",
        "E0505",
        "let request = world.start_barrier()?; elsewhere(move || drop(world)); request.wait()?;",
    ),
    ("a stream that outlives the job", "E0521", "std::thread::spawn(move || stream.progress());"),
    (
        "the buffer of a forgotten request",
        "E0382",
        "forget(world.start_receive(data, Source::ANY)?); data[0] = 1;",
    ),
    (
        "a buffer read while it is received into",
        "E0502",
        "world.scope(|it| { forget(it.receive(&mut data, Source::ANY)?); Ok(data[0]) })?;",
    ),
    (
        "a buffer written while it is sent",
        "E0502",
        "world.scope(|it| { forget(it.send(&data, Destination::rank(0))?); Ok(data[0] = 1) })?;",
    ),
    (
        "a buffer freed in flight",
        "E0597",
        "world.scope(|it| { let mut own = [0]; it.receive(&mut own, Source::ANY).map(forget) })?;",
    ),
    (
        "a device buffer written in flight",
        "E0499",
        "let comm = world.with_stream(GpuStream::new(&world, cuda().clone())?)?;
         let mut room = cuda().alloc_zeros::<u8>(1).unwrap();
         comm.enqueue_scope(|it| {
             it.receive(&mut room, Source::ANY)?;
             Ok(cuda().memset_zeros(&mut room))
         })?;",
    ),
    ("a stream out of its carrier", "E0061", "fn take(it: impl Carrier) { it.attachment(); }"),
    ("a type with invalid values", "E0277", "world.receive(&mut [true], Source::ANY)?;"),
];

fn program(body: &str) -> String {
    format!(
        "#![allow(unused)]
        use runnel_mpi::*;
        use std::mem::forget;
        fn elsewhere<T: Send>(work: impl FnOnce() -> T + Send) {{}}
        fn cuda() -> &'static std::sync::Arc<cudarc::driver::CudaStream> {{ loop {{}} }}
        fn main() -> Result<()> {{
            run(|world| {{
                let (stream, mut data) = (Stream::new(&world)?, vec![0_u8]);
                {body}
                Ok(())
            }})
        }}"
    )
}

/// Cargo has just built it, beside this test.
fn library() -> PathBuf {
    let beside = fs::read_dir(env::current_exe().unwrap().with_file_name("")).unwrap().flatten();
    let builds = beside.filter(|file| {
        let name = file.file_name().to_string_lossy().into_owned();
        name.starts_with("librunnel_mpi-") && name.ends_with(".rlib")
    });
    builds.max_by_key(|file| file.metadata().unwrap().modified().unwrap()).unwrap().path()
}

#[test]
fn each_draws_its_error_and_no_other() {
    let (directory, library) = (tempfile::tempdir().unwrap(), library());
    let source = directory.path().join("program.rs");
    for &(name, expected, body) in PROGRAMS {
        fs::write(&source, program(body)).unwrap();
        let outcome = Job::command("rustc")
            .args(["--edition=2024", "--emit=metadata", "--error-format=short", "--extern"])
            .arg(format!("runnel_mpi={}", library.display()))
            .arg(format!("-Ldependency={}", library.with_file_name("").display()))
            .arg("--out-dir")
            .args([directory.path(), &source])
            .run();
        let mut errors = Vec::from_iter(outcome.stderr.split("error[").skip(1).map(|it| &it[..5]));
        errors.dedup();
        assert_eq!(errors.concat(), expected, "{name}: {outcome}");
        assert_eq!(outcome.status.success(), expected.is_empty(), "{name}: {outcome}");
    }
}
