//! Real agent clients against a scripted model, through the data set's `harness/rig`.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

/// Runs scenarios with the binary under test on the client's `PATH`.
pub struct Rig {
    script: PathBuf,
    cache: PathBuf,
    binary: PathBuf,
}

/// What a scenario left behind. Dropping it removes the files.
pub struct Recording {
    folder: tempfile::TempDir,
}

impl Rig {
    /// `None` unless `SKILLSPEC_SHARED` and `HARNESS_RIG_CACHE` are both set.
    pub fn new(binary: impl Into<PathBuf>) -> Option<Self> {
        let script = crate::shared()?.join("harness/rig/run.py");
        Some(Self { script, cache: crate::path_from("HARNESS_RIG_CACHE")?, binary: binary.into() })
    }

    /// Like [`Rig::new`], but panics if a variable is missing. Mark a test that calls this
    /// `#[ignore = "needs the data set and real clients"]`.
    #[track_caller]
    pub fn required(binary: impl Into<PathBuf>) -> Self {
        Self::new(binary).expect(
            "set SKILLSPEC_SHARED to the data set, and HARNESS_RIG_CACHE to a folder for the clients",
        )
    }

    /// Runs a scenario in the rig's JSON format, and panics unless the client exits with 0.
    pub fn run(&self, scenario: &Value) -> Recording {
        self.run_with(scenario, |_| {})
    }

    /// `stage` fills a folder that the scenario sees as `/home/bin/stage`, for its `setup` to copy.
    pub fn run_with(&self, scenario: &Value, stage: impl FnOnce(&Path)) -> Recording {
        let folder = tempfile::tempdir().expect("make a temporary folder");
        let (bin, file) = (folder.path().join("bin"), folder.path().join("scenario.json"));
        fs::create_dir_all(bin.join("stage")).expect("make the stage");
        let copy = bin.join("skillspec");
        fs::hard_link(&self.binary, &copy)
            .or_else(|_| fs::copy(&self.binary, &copy).map(drop))
            .expect("copy the binary");
        stage(&bin.join("stage"));
        crate::write(&file, scenario.to_string());
        let mut command = Command::new("python3");
        command.args([&self.script, &file, &folder.path().join("out")]).arg("--bin").arg(bin);
        let output = crate::run(command.env("HARNESS_RIG_CACHE", &self.cache));
        let recording = Recording { folder };
        assert_eq!(output.code, 0, "{output}\n{}", recording.text("stderr.txt"));
        recording
    }
}

impl Recording {
    /// The home directory afterwards, with `project/` inside.
    pub fn home(&self) -> PathBuf {
        self.folder.path().join("out/home")
    }

    /// A result file, such as `stdout.jsonl` or `home/project/log.txt`; empty if there is none.
    pub fn text(&self, name: &str) -> String {
        fs::read_to_string(self.folder.path().join("out").join(name)).unwrap_or_default()
    }

    /// The body of each request to the model, in order.
    pub fn requests(&self) -> Vec<Value> {
        let row = |line| serde_json::from_str::<Value>(line).expect("a JSON line")["body"].take();
        self.text("requests.jsonl").lines().map(row).collect()
    }
}
