//! Runs the real binary with a temporary home and a cleared environment.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fmt, fs};

/// A temporary `home/` with a `project/` inside, and a cleared environment.
pub struct Sandbox {
    binary: PathBuf,
    root: PathBuf,
    _folder: tempfile::TempDir,
}

/// A [`Sandbox`] for the binary under test.
#[macro_export]
macro_rules! sandbox {
    () => {
        $crate::Sandbox::new(env!("CARGO_BIN_EXE_skillspec"))
    };
}

impl Sandbox {
    /// Makes an empty home and project, which are removed when the sandbox is dropped.
    pub fn new(binary: impl Into<PathBuf>) -> Self {
        let folder = tempfile::tempdir().expect("make a temporary folder");
        let root = if cfg!(windows) {
            folder.path().to_owned()
        } else {
            folder.path().canonicalize().expect("resolve it")
        };
        let sandbox = Self { binary: binary.into(), root, _folder: folder };
        fs::create_dir_all(sandbox.project()).expect("make the project");
        fs::create_dir_all(sandbox.root.join("tmp")).expect("make the temporary folder");
        sandbox
    }

    /// The commands' `HOME`.
    pub fn home(&self) -> PathBuf {
        self.root.join("home")
    }

    /// The working directory of every command.
    pub fn project(&self) -> PathBuf {
        self.home().join("project")
    }

    /// The commands' `TMPDIR`.
    pub fn temp(&self) -> PathBuf {
        self.root.join("tmp")
    }

    /// A path from the project, or from the home if it starts with `~/`.
    pub fn path(&self, path: &str) -> PathBuf {
        path.strip_prefix("~/")
            .map_or_else(|| self.project().join(path), |rest| self.home().join(rest))
    }

    /// Writes a file and its folders. `path` is read as by [`Sandbox::path`].
    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> &Self {
        crate::write(&self.path(path), content);
        self
    }

    /// Reads a text file. `path` is read as by [`Sandbox::path`].
    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap_or_else(|error| panic!("read {path}: {error}"))
    }

    /// Copies the contents of `folder` to `to`, which is read as by [`Sandbox::path`].
    pub fn copy(&self, folder: &Path, to: &str) -> &Self {
        crate::copy_tree(folder, &self.path(to));
        self
    }

    /// Every file and folder in the home, with its permissions and bytes.
    pub fn contents(&self) -> BTreeMap<PathBuf, (fs::Permissions, Vec<u8>)> {
        let read = |entry: Result<walkdir::DirEntry, walkdir::Error>| {
            let path = entry.expect("walk the home").into_path();
            let permissions = path.symlink_metadata().expect("file mode").permissions();
            let bytes = fs::read(&path).unwrap_or_default();
            (path, (permissions, bytes))
        };
        walkdir::WalkDir::new(self.home()).into_iter().map(read).collect()
    }

    /// Any program, in the sandbox's environment and with the binary first on `PATH`.
    pub fn program(&self, program: impl AsRef<OsStr>) -> Command {
        let inherited = env::var_os("PATH").unwrap_or_default();
        let folders = self
            .binary
            .parent()
            .map(Path::to_owned)
            .into_iter()
            .chain(env::split_paths(&inherited));
        let mut command = Command::new(program);
        command.env_clear().current_dir(self.project()).stdin(Stdio::null());
        command.env("PATH", env::join_paths(folders).expect("join PATH"));
        command.envs([
            ("HOME", self.home()),
            ("USERPROFILE", self.home()),
            ("TMPDIR", self.temp()),
        ]);
        command.envs(env::var_os("SystemRoot").map(|root| ("SystemRoot", root)));
        command.env("GIT_CONFIG_NOSYSTEM", "1");
        for role in ["AUTHOR", "COMMITTER"] {
            command
                .env(format!("GIT_{role}_NAME"), "test")
                .env(format!("GIT_{role}_EMAIL"), "test@example.com");
        }
        command
    }

    /// The binary with `args`, not yet run. Set `SKILLSPEC_NOW_MS` on it for a fixed clock.
    pub fn command<S: AsRef<OsStr>>(&self, args: impl IntoIterator<Item = S>) -> Command {
        self.program_with(&self.binary, args)
    }

    /// Like [`Sandbox::program`], with arguments.
    pub fn program_with<S: AsRef<OsStr>>(
        &self,
        program: &Path,
        args: impl IntoIterator<Item = S>,
    ) -> Command {
        let mut command = self.program(program);
        command.args(args);
        command
    }

    /// Runs the binary with `args` and waits for it.
    pub fn run<S: AsRef<OsStr>>(&self, args: impl IntoIterator<Item = S>) -> Output {
        run(&mut self.command(args))
    }

    /// Runs a line with `sh`.
    pub fn shell(&self, line: &str) -> Output {
        run(self.program("sh").args(["-c", line]))
    }

    /// Exit code, stdout and stderr for a snapshot, with the home written as `~`.
    pub fn transcript(&self, output: &Output) -> String {
        output.to_string().replace(&*self.home().to_string_lossy(), "~")
    }
}

/// What a finished process returned and printed.
pub struct Output {
    /// The exit code, or -1 if a signal ended the process.
    pub code: i32,
    /// Standard output, with invalid UTF-8 replaced.
    pub stdout: String,
    /// Standard error, with invalid UTF-8 replaced.
    pub stderr: String,
}

impl Output {
    /// Asserts the exit code, and shows the output if it differs.
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{self}");
        self
    }

    /// Asserts that the exit code is 0.
    #[track_caller]
    pub fn ok(self) -> Self {
        self.exits(0)
    }

    /// Standard output, parsed as one JSON document.
    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}\n{self}"))
    }
}

impl fmt::Display for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "exit {}\n{}", self.code, self.stdout)?;
        if self.stderr.is_empty() { Ok(()) } else { write!(f, "--- stderr\n{}", self.stderr) }
    }
}

impl From<std::process::Output> for Output {
    fn from(output: std::process::Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self {
            code: output.status.code().unwrap_or(-1),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }
}

/// Runs `command` to its end and captures its output.
pub fn run(command: &mut Command) -> Output {
    command.output().unwrap_or_else(|error| panic!("{command:?}: {error}")).into()
}

/// Like [`run`], with `input` on standard input.
pub fn run_with_input(command: &mut Command, input: impl AsRef<[u8]>) -> Output {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let (mut stdin, input) = (child.stdin.take().expect("piped"), input.as_ref());
    std::thread::scope(|scope| {
        // The program may exit without reading all of it.
        scope.spawn(move || stdin.write_all(input));
        child.wait_with_output().expect("wait for the program").into()
    })
}
