//! Detects a project's commands and globs from the files at its root. Nothing is run.

use std::fs;
use std::path::Path;

use serde_json::Value;
use skillspec_parser::Source;
use skillspec_parser::shell::listed;

const MAX_BYTES: u64 = 4 << 20;
/// The folders that hold tests in any language.
const TEST_FOLDERS: &str = "**/test/**,**/tests/**";

/// The value of the built-in parameter `name` for the project in `root`.
pub(super) fn detect(root: &Path, name: &str) -> Option<String> {
    let project = Project(root);
    match name {
        "test" | "lint" | "build" | "typecheck" => project.command(name),
        "tests" | "sources" => project.globs(name == "tests"),
        _ => None,
    }
}

/// A family of languages with the same build tools.
struct Toolchain {
    /// Names of files at the root, any of which shows that the project uses it. `*.x` is any name
    /// with that extension.
    markers: &'static str,
    /// The command for `test`, `lint`, `build` or `typecheck`.
    command: fn(Project, &str) -> Option<String>,
    /// The extensions of its source files, and the globs for tests outside [`TEST_FOLDERS`].
    extensions: &'static str,
    tests: &'static str,
}

const TOOLCHAINS: [Toolchain; 7] = [
    Toolchain { markers: "Cargo.toml", command: cargo, extensions: "rs", tests: "**/tests.rs" },
    Toolchain {
        markers: "go.mod go.work",
        command: go,
        extensions: "go",
        tests: "**/*_test.go,**/testdata/**",
    },
    Toolchain {
        markers: "pyproject.toml setup.py setup.cfg requirements.txt Pipfile pytest.ini tox.ini",
        command: python,
        extensions: "py",
        tests: "**/test_*.py,**/*_test.py,**/conftest.py",
    },
    Toolchain { markers: "pom.xml", command: maven, extensions: "java,kt,scala,groovy", tests: "" },
    Toolchain {
        markers: "build.gradle build.gradle.kts settings.gradle settings.gradle.kts",
        command: gradle,
        extensions: "java,kt,scala,groovy",
        tests: "**/src/*Test/**",
    },
    Toolchain {
        markers: "*.sln *.slnx *.csproj *.fsproj *.vbproj",
        command: dotnet,
        extensions: "cs,fs,vb",
        tests: "**/*Tests/**,**/*.Test/**,**/*Tests.cs",
    },
    // Last, because projects in other languages often have a package.json for their tools.
    Toolchain {
        markers: "package.json",
        command: node,
        extensions: "js,jsx,mjs,cjs,ts,tsx,mts,cts,vue,svelte",
        tests: "**/__tests__/**,**/*.test.*,**/*.spec.*",
    },
];

#[derive(Clone, Copy)]
struct Project<'a>(&'a Path);

impl Project<'_> {
    fn has(self, names: &str) -> bool {
        let with_extension = |end: &str| {
            let mut entries = fs::read_dir(self.0).into_iter().flatten().flatten();
            entries.any(|entry| entry.file_name().to_string_lossy().ends_with(end))
        };
        names.split(' ').any(|name| {
            name.strip_prefix('*').map_or_else(|| self.0.join(name).exists(), with_extension)
        })
    }

    /// The text of those of the files `names` that exist.
    fn text(self, names: &str) -> String {
        let sources = names.split(' ').flat_map(|name| Source::read(&self.0.join(name), MAX_BYTES));
        sources.map(Source::into_text).collect::<Vec<_>>().join("\n")
    }

    fn toolchains(self) -> impl Iterator<Item = &'static Toolchain> {
        TOOLCHAINS.iter().filter(move |toolchain| self.has(toolchain.markers))
    }

    /// A make target is the project's own word on how to do the job, so it comes first.
    fn command(self, job: &str) -> Option<String> {
        let makefile = self.text("GNUmakefile makefile Makefile");
        let rules = makefile
            .lines()
            .filter(|line| !line.starts_with('\t'))
            .filter_map(|line| line.split_once(':'));
        let has_target = rules
            .filter(|(_, rest)| !rest.starts_with('='))
            .any(|(targets, _)| listed(targets, job));
        let by_make = has_target.then(|| format!("make {job}"));
        by_make.or_else(|| self.toolchains().find_map(|toolchain| (toolchain.command)(self, job)))
    }

    /// One glob with an alternative for each place of the project's tests, or of its sources.
    fn globs(self, of_tests: bool) -> Option<String> {
        let mut globs = indexmap::IndexSet::new();
        for toolchain in self.toolchains() {
            if of_tests {
                let places = TEST_FOLDERS.split(',').chain(toolchain.tests.split_terminator(','));
                globs.extend(places.map(str::to_owned));
            } else {
                globs.extend(toolchain.extensions.split(',').map(|end| format!("**/*.{end}")));
            }
        }
        if globs.is_empty() {
            let folders = if of_tests { ["test", "tests", "spec"] } else { ["src", "lib", "app"] };
            globs.extend(
                folders
                    .iter()
                    .filter(|name| self.0.join(name).is_dir())
                    .map(|name| format!("{name}/**")),
            );
        }
        match Vec::from_iter(globs).as_slice() {
            [] => None,
            [only] => Some(only.clone()),
            several => Some(format!("{{{}}}", several.join(","))),
        }
    }
}

/// The one of `commands`, in the order test, lint, build and typecheck, that does `job`.
fn for_job(job: &str, commands: [&str; 4]) -> Option<String> {
    let index = ["test", "lint", "build", "typecheck"].iter().position(|name| *name == job)?;
    Some(commands[index].to_owned()).filter(|command| !command.is_empty())
}

fn cargo(project: Project, job: &str) -> Option<String> {
    let scope =
        if project.text("Cargo.toml").contains("[workspace]") { " --workspace" } else { "" };
    Some(format!("cargo {}{scope}", for_job(job, ["test", "clippy", "build", "check"])?))
}

fn go(project: Project, job: &str) -> Option<String> {
    let has_linter = project.has(".golangci.yml .golangci.yaml .golangci.toml");
    let lint = if has_linter { "golangci-lint run" } else { "go vet ./..." };
    for_job(job, ["go test ./...", lint, "go build ./...", "go vet ./..."])
}

fn python(project: Project, job: &str) -> Option<String> {
    let settings = project
        .text("pyproject.toml setup.cfg tox.ini requirements.txt requirements-dev.txt Pipfile");
    let uses = |tool: &str, files: &str| settings.contains(tool) || project.has(files);
    let runners = [
        ("uv.lock", "uv run "),
        ("poetry.lock", "poetry run "),
        ("pdm.lock", "pdm run "),
        ("Pipfile", "pipenv run "),
    ];
    let runner =
        runners.iter().find(|(lock, _)| project.has(lock)).map_or("", |(_, runner)| runner);
    let command = match job {
        "test" if project.has("manage.py") && !uses("pytest", "pytest.ini conftest.py") => {
            "python manage.py test"
        }
        "test" => "pytest",
        "lint" if uses("ruff", "ruff.toml .ruff.toml") => "ruff check .",
        "lint" if uses("flake8", ".flake8") => "flake8",
        "typecheck" if uses("mypy", "mypy.ini .mypy.ini") => "mypy .",
        "typecheck" if uses("pyright", "pyrightconfig.json") => "pyright",
        "build" if project.has("uv.lock poetry.lock pdm.lock") => {
            return Some(runner.replace("run ", "build"));
        }
        "build" if settings.contains("[build-system]") => "python -m build",
        _ => return None,
    };
    Some(format!("{runner}{command}"))
}

fn maven(project: Project, job: &str) -> Option<String> {
    let program = if project.has("mvnw") { "./mvnw" } else { "mvn" };
    Some(format!("{program} {}", for_job(job, ["test", "", "package", "compile"])?))
}

fn gradle(project: Project, job: &str) -> Option<String> {
    let program = if project.has("gradlew") { "./gradlew" } else { "gradle" };
    Some(format!("{program} {}", for_job(job, ["test", "check", "build", "classes"])?))
}

fn dotnet(_: Project, job: &str) -> Option<String> {
    Some(format!(
        "dotnet {}",
        for_job(job, ["test", "format --verify-no-changes", "build", "build"])?
    ))
}

fn node(project: Project, job: &str) -> Option<String> {
    let package: Value = serde_json::from_str(&project.text("package.json")).ok()?;
    let locks = [
        ("pnpm", "pnpm-lock.yaml pnpm-workspace.yaml"),
        ("yarn", "yarn.lock"),
        ("bun", "bun.lock bun.lockb"),
    ];
    let declared = package["packageManager"].as_str().and_then(|text| text.split('@').next());
    let by_lock = locks.iter().find(|(_, files)| project.has(files)).map(|(manager, _)| *manager);
    let manager =
        declared.filter(|name| listed("npm pnpm yarn bun", name)).or(by_lock).unwrap_or("npm");
    let names = if job == "typecheck" { "typecheck type-check check-types tsc" } else { job };
    // `npm init` writes a test script that only says that there is none.
    let is_script = |name: &&str| {
        package["scripts"][name].as_str().is_some_and(|text| !text.contains("no test specified"))
    };
    match (names.split(' ').find(is_script), manager, job) {
        (Some("test"), "npm" | "pnpm" | "yarn", _) | (None, "bun", "test") => {
            Some(format!("{manager} test"))
        }
        (Some(script), ..) => Some(format!("{manager} run {script}")),
        (None, _, "typecheck") if project.has("tsconfig.json") => {
            Some("npx --no tsc --noEmit".to_owned())
        }
        _ => None,
    }
}

#[test]
fn each_toolchain_is_detected_from_its_files() {
    const SCRIPTS: &str = r#"package.json={"scripts": {"test": "jest", "type-check": "tsc"}}"#;
    let cases: [(&[&str], &str, Option<&str>); 21] = [
        (&[SCRIPTS], "test", Some("npm test")),
        (&[SCRIPTS], "lint", None),
        (&[SCRIPTS, "pnpm-lock.yaml="], "typecheck", Some("pnpm run type-check")),
        (&[SCRIPTS, "yarn.lock="], "test", Some("yarn test")),
        (&[SCRIPTS, "bun.lock="], "test", Some("bun run test")),
        (&["package.json={}", "bun.lock="], "test", Some("bun test")),
        (&[r#"package.json={"scripts": {"test": "echo no test specified"}}"#], "test", None),
        (&[SCRIPTS, "Cargo.toml=[workspace]"], "test", Some("cargo test --workspace")),
        (&["pyproject.toml=[tool.ruff]", "uv.lock="], "lint", Some("uv run ruff check .")),
        (&["pyproject.toml=", "poetry.lock="], "build", Some("poetry build")),
        (&["setup.py="], "test", Some("pytest")),
        (&["go.mod="], "test", Some("go test ./...")),
        (&["pom.xml=", "mvnw="], "test", Some("./mvnw test")),
        (&["build.gradle.kts="], "build", Some("gradle build")),
        (&["App.csproj="], "test", Some("dotnet test")),
        (&["go.mod=", "Makefile=all test: deps"], "test", Some("make test")),
        (&["Makefile=test := 1\n.PHONY: test"], "test", None),
        (&["go.mod="], "sources", Some("**/*.go")),
        (&["pom.xml="], "tests", Some("{**/test/**,**/tests/**}")),
        (&["src/a.c=", "test/a.c="], "sources", Some("src/**")),
        (&[], "tests", None),
    ];
    for (files, name, expected) in cases {
        let root = tempfile::tempdir().unwrap();
        for (path, text) in files.iter().map(|file| file.split_once('=').unwrap()) {
            xtask::write(&root.path().join(path), text);
        }
        assert_eq!(detect(root.path(), name).as_deref(), expected, "{name} of {files:?}");
    }
}
