//! The headers and libraries have the binary interfaces of MPICH 5.0's: its own, and the standard's.
//!
//! Every list of names is taken from MPICH, so that whatever Runnel lacks fails a test.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use runnel_tests::{Build, Job, Symbol, exports_of, peer, prefix, repository};

/// Functions that Runnel adds.
const ADDITIONS: [&str; 3] =
    ["MPIX_Status_get_stream_index", "MPIX_Stream_iprobe", "MPIX_Stream_probe"];

/// How to get an ABI from an installation of either MPI.
#[derive(Clone, Copy)]
struct Abi {
    flag: &'static str,
    library: &'static str,
}

const MPICH: Abi = Abi { flag: "-UMPI_ABI", library: "libmpi.so.12" };
const STANDARD: Abi = Abi { flag: "-DMPI_ABI", library: "libmpi_abi.so.1" };

/// Names in MPICH's header that serve only its own build, by how they begin.
const PRIVATE_TO_MPICH: [&str; 4] = ["MPIIMPL_", "MPIR_T_", "MPIR_Topo", "MPIR_Win"];

#[test]
#[ignore = "needs MPICH 5 and a C++ compiler"]
fn constants_types_and_prototypes_are_those_of_mpich() {
    compare_headers(MPICH, &["SYMBOL(MPI_UNWEIGHTED)"]);
}

#[test]
#[ignore = "needs MPICH 5 and a C++ compiler"]
fn constants_types_and_prototypes_are_those_of_the_standard_abi() {
    compare_headers(
        STANDARD,
        &["CONSTANT(MPI_ABI_VERSION)", "FIELD(MPI_Status, MPI_internal)", "OBJECT_TYPE(MPI_Comm)"],
    );
}

fn compare_headers(abi: Abi, also_expected: &[&str]) {
    let mpich = peer("mpich5");
    let mut questions = questions_about_macros(&mpich, abi);
    questions.extend(questions_about_declarations(&mpich, abi));
    // Guards against a change in MPICH's header that blinds the reading of it.
    for expected in [
        "CONSTANT(MPI_COMM_WORLD)",
        "CONSTANT(MPI_COMBINER_DUP)",
        "OBJECT_TYPE(MPI_Count)",
        "FUNCTION_TYPE(MPI_User_function)",
        "FIELD(MPI_Status, MPI_TAG)",
        "SYMBOL(PMPI_Send_c)",
    ]
    .iter()
    .chain(also_expected)
    {
        assert!(questions.iter().any(|question| question == expected), "{expected} is not asked");
    }

    let directory = tempfile::tempdir().unwrap();
    fs::write(directory.path().join("questions.inc"), questions.join("\n")).unwrap();
    let answers = |name: &str, installation: &Path| {
        let program = Build::new(&format!("{name}-{}", abi.library))
            .compiler("c++")
            .flag(abi.flag)
            .flag(format!("-I{}", installation.join("include").display()))
            .flag(format!("-I{}", directory.path().display()))
            .source("tests/programs/describe_abi.cpp")
            .compile();
        output(Job::command(program))
    };
    let (theirs, ours) = (answers("abi-of-mpich", &mpich), answers("abi-of-runnel", &prefix()));

    assert_eq!([theirs.lines().count(), ours.lines().count()], [questions.len(); 2]);
    let differences: Vec<_> = theirs.lines().zip(ours.lines()).filter(|(a, b)| a != b).collect();
    assert!(differences.is_empty(), "MPICH, then Runnel: {differences:#?}");
}

#[test]
#[ignore = "needs MPICH 5"]
fn exported_names_are_those_of_mpich() {
    let mut ours = exports(&prefix(), MPICH);
    assert!(ours.remove("MPII_Comm_test_enqueue").is_some(), "Runnel's own libmpifort needs it");
    compare_exports(exports(&peer("mpich5"), MPICH), ours);
}

#[test]
#[ignore = "needs MPICH 5"]
fn exported_names_are_those_of_the_standard_abi_and_the_extensions() {
    let mut theirs = exports(&peer("mpich5"), STANDARD);
    let extensions = exports(&peer("mpich5"), MPICH).into_iter();
    theirs.extend(extensions.filter(|(name, _)| name.trim_start_matches('P').starts_with("MPIX_")));
    // MPICH exports these too, though its header for this ABI does not declare them.
    let left_over = "MPI_Address MPI_Errhandler_create MPI_Errhandler_get MPI_Errhandler_set \
        MPI_Type_extent MPI_Type_hindexed MPI_Type_hvector MPI_Type_lb MPI_Type_struct MPI_Type_ub \
        MPIR_fortran_false MPIR_fortran_true";
    theirs.retain(|name, _| !left_over.split(' ').any(|other| other == name));
    compare_exports(theirs, exports(&prefix(), STANDARD));
}

fn compare_exports(mut theirs: BTreeMap<String, Symbol>, mut ours: BTreeMap<String, Symbol>) {
    theirs.retain(|name, _| name != "_init" && name != "_fini");
    for name in ADDITIONS.into_iter().flat_map(|name| [name.to_owned(), format!("P{name}")]) {
        assert!(ours.remove(&name).is_some(), "{name} is not exported");
    }

    let missing: Vec<_> = theirs.keys().filter(|name| !ours.contains_key(*name)).collect();
    let surplus: Vec<_> = ours.keys().filter(|name| !theirs.contains_key(*name)).collect();
    assert!(missing.is_empty() && surplus.is_empty(), "missing {missing:?}, surplus {surplus:?}");
    for (name, symbol) in &theirs {
        assert_eq!(ours[name].data_size, symbol.data_size, "{name}");
    }
}

#[test]
fn each_function_has_the_address_of_its_profiling_twin() {
    for abi in [MPICH, STANDARD] {
        let exports = exports(&prefix(), abi);
        let twins: Vec<_> = exports.keys().filter(|name| name.starts_with("PMPI")).collect();
        assert!(twins.len() > 700, "only {} profiling names", twins.len());
        for twin in twins {
            assert_eq!(exports[&twin[1..]].address, exports[twin].address, "{twin}");
        }
    }
}

#[test]
fn the_header_is_clean_in_every_version_of_c() {
    compile_header("cc", "c", &["c89", "c99", "c11", "c17", "c2x"]);
}

#[test]
#[ignore = "needs a C++ compiler"]
fn the_header_is_clean_in_every_version_of_cpp() {
    compile_header("c++", "c++", &["c++98", "c++11", "c++14", "c++17", "c++20"]);
}

fn compile_header(compiler: &str, language: &str, standards: &[&str]) {
    for (standard, abi) in standards.iter().flat_map(|it| [(it, MPICH), (it, STANDARD)]) {
        Job::command(compiler)
            .args(["-x", language, &format!("-std={standard}"), "-fsyntax-only", abi.flag])
            .args(["-Wall", "-Wextra", "-Wpedantic", "-Wundef", "-Werror"])
            .arg(repository().join("include/mpi.h"))
            .run()
            .assert_success();
    }
}

fn output(job: Job) -> String {
    let outcome = job.run();
    outcome.assert_success();
    outcome.stdout
}

fn exports(installation: &Path, abi: Abi) -> BTreeMap<String, Symbol> {
    exports_of(&installation.join("lib").join(abi.library))
}

/// `-P` gives the header's declarations, and `-dM` its macros.
fn preprocess(installation: &Path, abi: Abi, option: &str) -> String {
    let include = installation.join("include");
    output(
        Job::command("cc")
            .args(["-E", abi.flag, option, "-I"])
            .arg(&include)
            .arg(include.join("mpi.h")),
    )
}

fn is_public(name: &str) -> bool {
    // MPICH declares a type for each function of its layered profilers, but exports none of those.
    let is_layered_function_type = name.starts_with("QMPI") && name.ends_with("_t");
    (name.starts_with("MPI") || name.starts_with("QMPI"))
        && !is_layered_function_type
        && !PRIVATE_TO_MPICH.iter().any(|start| name.starts_with(start))
}

fn identifiers(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_')
        .filter(|word| !word.is_empty())
}

fn questions_about_macros(mpich: &Path, abi: Abi) -> Vec<String> {
    let question = |line: &str| {
        let (name, value) = line.strip_prefix("#define ")?.split_once(' ')?;
        let is_constant = !name.contains('(') && !value.trim().is_empty();
        (is_constant && is_public(name)).then(|| format!("CONSTANT({name})"))
    };
    preprocess(mpich, abi, "-dM").lines().filter_map(question).collect()
}

fn questions_about_declarations(mpich: &Path, abi: Abi) -> Vec<String> {
    let (header, exports) = (preprocess(mpich, abi, "-P"), exports(mpich, abi));
    let mut depth = 0;
    let declarations = header.split(|letter| {
        depth += i32::from(letter == '{') - i32::from(letter == '}');
        letter == ';' && depth == 0
    });
    let mut questions = Vec::new();
    for declaration in declarations.map(str::trim) {
        if declaration.starts_with("typedef") || declaration.starts_with("enum") {
            questions.extend(questions_about_type(declaration));
        } else {
            let exported = identifiers(declaration).filter(|name| exports.contains_key(*name));
            questions.extend(exported.map(|name| format!("SYMBOL({name})")));
        }
    }
    questions
}

fn questions_about_type(declaration: &str) -> Vec<String> {
    let mut questions = Vec::new();
    let (opening, rest) = declaration.split_once('{').unwrap_or(("", declaration));
    let (members, declarator) = rest.split_once('}').unwrap_or(("", rest));
    if opening.contains("enum") && !opening.contains("QMPI_Functions") {
        let enumerators = members.split(',').filter_map(|member| identifiers(member).next());
        let public = enumerators.filter(|name| is_public(name));
        questions.extend(public.map(|name| format!("CONSTANT({name})")));
    }
    // MPICH writes a function type as `typedef int (name)(parameters)`.
    let name = declarator.split(')').next().and_then(|start| identifiers(start).next_back());
    let Some(name) = name.filter(|name| is_public(name)) else { return questions };
    let is_function = declarator.contains('(') || declarator.contains("_function ");
    questions.push(format!("{}_TYPE({name})", if is_function { "FUNCTION" } else { "OBJECT" }));
    if opening.contains("struct") {
        let fields = members
            .split(';')
            .filter_map(|member| identifiers(member.split('[').next()?).next_back());
        questions.extend(fields.map(|field| format!("FIELD({name}, {field})")));
    }
    questions
}
