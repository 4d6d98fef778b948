//! The packages that Python and JavaScript files import, beyond their standard libraries.

use crate::text::WordSet;

static PYTHON: WordSet = WordSet::new(
    "__future__ abc aifc annotationlib argparse array ast asyncio atexit audioop base64 bdb binascii \
     bisect builtins bz2 calendar cgi cmath cmd code codecs codeop collections colorsys compileall \
     compression concurrent configparser contextlib contextvars copy copyreg cProfile csv ctypes curses \
     dataclasses datetime dbm decimal difflib dis distutils doctest email encodings ensurepip enum errno \
     faulthandler fcntl filecmp fileinput fnmatch fractions ftplib functools gc getopt getpass gettext \
     glob graphlib grp gzip hashlib heapq hmac html http imaplib imghdr imp importlib inspect io \
     ipaddress itertools json keyword linecache locale logging lzma mailbox marshal math mimetypes mmap \
     modulefinder msvcrt multiprocessing netrc ntpath numbers opcode operator optparse os pathlib pdb \
     pickle pickletools pip pipes pkgutil platform plistlib poplib posix posixpath pprint profile pstats \
     pty pwd py_compile pyclbr pydoc queue quopri random re readline reprlib resource rlcompleter runpy \
     sched secrets select selectors setuptools shelve shlex shutil signal site smtplib socket \
     socketserver sqlite3 ssl stat statistics string stringprep struct subprocess symtable sys sysconfig \
     syslog tarfile telnetlib tempfile termios textwrap threading time timeit tkinter token tokenize \
     tomllib trace traceback tracemalloc tty turtle types typing unicodedata unittest urllib uuid venv \
     warnings wave weakref webbrowser winreg winsound wsgiref xml xmlrpc zipapp zipfile zipimport zlib \
     zoneinfo",
);

static NODE: WordSet = WordSet::new(
    "assert async_hooks buffer bun child_process cluster console constants crypto dgram \
     diagnostics_channel dns domain events fs http http2 https inspector module net os path perf_hooks \
     process punycode querystring readline repl stream string_decoder timers tls tty url util v8 vm \
     wasi worker_threads zlib",
);

/// Python modules whose package has a name that does not hold theirs.
const PACKAGES: &[(&str, &str)] = &[
    ("Bio", "biopython"),
    ("Crypto", "pycryptodome"),
    ("OpenSSL", "pyopenssl"),
    ("PIL", "pillow"),
    ("attr", "attrs"),
    ("bs4", "beautifulsoup4"),
    ("cv2", "opencv-python"),
    ("fitz", "pymupdf"),
    ("git", "gitpython"),
    ("googleapiclient", "google-api-python-client"),
    ("jwt", "pyjwt"),
    ("mpl_toolkits", "matplotlib"),
    ("serial", "pyserial"),
    ("skbio", "scikit-bio"),
    ("skimage", "scikit-image"),
    ("sklearn", "scikit-learn"),
    ("yaml", "pyyaml"),
];

/// The name to install a Python module by, where that is known to differ.
pub(crate) fn package_of(module: &str) -> Option<&'static str> {
    PACKAGES.iter().find(|(name, _)| *name == module).map(|(_, package)| *package)
}

/// Top-level modules, as slices of `code`. An import that is tried, or made under a condition,
/// is optional and left out.
pub(crate) fn python(code: &str) -> Vec<&str> {
    let mut modules = Vec::new();
    let mut in_string = false;
    // The indentation of the outermost open `try` or `if`.
    let mut guard = None;
    for line in code.lines() {
        let statement = if in_string { "" } else { line.split(['#', ';']).next().unwrap_or(line) };
        let indent = statement.len() - statement.trim_start().len();
        let statement = statement.trim_start();
        if !statement.is_empty() && guard.is_none_or(|guard| indent <= guard) {
            let opens = ["try", "except", "if ", "elif ", "else"];
            guard = opens.iter().any(|word| statement.starts_with(word)).then_some(indent);
        }
        let statement = if guard.is_some() { "" } else { statement };
        if let Some(names) = statement.strip_prefix("import ") {
            modules.extend(names.split(',').filter_map(|name| name.split_whitespace().next()));
        } else if let Some(rest) = statement.strip_prefix("from ") {
            modules.extend(rest.split_once(" import").map(|(name, _)| name.trim()));
        }
        in_string ^= (line.matches("\"\"\"").count() + line.matches("'''").count()) % 2 == 1;
    }
    let is_module = |name: &&str| {
        !name.is_empty()
            && !PYTHON.has(name)
            && name.chars().all(|c| c.is_alphanumeric() || c == '_')
    };
    modules.into_iter().filter_map(|name| name.split('.').next()).filter(is_module).collect()
}

/// Packages that unindented `import` and `require` lines name, as slices of `code`.
pub(crate) fn javascript(code: &str) -> Vec<&str> {
    let mut in_template = false;
    let lines = code.lines().filter(|line| {
        let was_in = in_template;
        in_template ^= line.matches('`').count() % 2 == 1;
        !was_in && !line.starts_with("import type ")
    });
    let specifiers = lines.filter_map(|line| {
        let quoted = match line.split(' ').next()? {
            "import" | "export" | "}" => match line.split_once(" from ") {
                Some((_, rest)) => rest,
                None => line.strip_prefix("import ")?,
            },
            "const" | "let" | "var" | "}," => line.split_once("require(")?.1,
            _ => return None,
        };
        quoted.strip_prefix(['"', '\''])?.split(['"', '\'']).next()
    });
    specifiers.filter_map(package).collect()
}

fn package(specifier: &str) -> Option<&str> {
    let parts = if specifier.starts_with('@') { 2 } else { 1 };
    let end = specifier.match_indices('/').nth(parts - 1).map_or(specifier.len(), |(at, _)| at);
    let is_local = specifier.starts_with(['.', '/', '#', '~']) || specifier.starts_with("@/");
    Some(&specifier[..end]).filter(|name| !is_local && !name.contains(':') && !NODE.has(name))
}

#[test]
fn only_imports_that_must_succeed_count() {
    let script = "\"\"\"\nfrom a file import rows\n\"\"\"\nimport os, numpy.linalg as la\n\
                  from . import x\nfrom PIL import Image\ntry:\n    import lxml\n\
                  except ImportError:\n    import html5lib\ndef main():\n    import yaml\n";
    assert_eq!(python(script), ["numpy", "PIL", "yaml"]);
    let script = "import fs from 'node:fs';\nimport { a } from \"@acme/kit/x\";\n\
                  const b = require('sharp');\nimport './local.js';\n";
    assert_eq!(javascript(script), ["@acme/kit", "sharp"]);
}
