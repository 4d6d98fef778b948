//! PowerShell's cmdlets, each with the POSIX command that does the same.

use super::parameters::Parameters;
use super::{Argument, Builtin, Meaning, Statement, words};
use crate::shell::word::{MAX_VALUES, Origin};
use crate::shell::{Word, listed};

struct Cmdlet {
    /// Its name, and then its aliases.
    names: &'static str,
    /// The parameters that arguments without a name go to, in order.
    positional: &'static str,
    /// Its other parameters that take a value, where a shortened name must find them.
    named: &'static str,
    /// The POSIX command. `Name` stands for the values of that parameter, `Name:-x` for `-x` if the
    /// parameter is given, and `-x=Name` for `-x` before each of its values.
    posix: &'static str,
}

const fn cmdlet(
    names: &'static str,
    positional: &'static str,
    named: &'static str,
    posix: &'static str,
) -> Cmdlet {
    Cmdlet { names, positional, named, posix }
}

const WEB: &str = "OutFile InFile Method Body";
const CURL: &str = "curl -X=Method -o=OutFile -T=InFile --data-raw=Body Uri";

#[rustfmt::skip]
const CMDLETS: &[Cmdlet] = &[
    cmdlet("Get-Content gc cat type", "Path", "Tail TotalCount", "cat Path"),
    cmdlet("Import-Csv ipcsv", "Path Delimiter", "", "cat Path"),
    cmdlet("Import-Clixml", "Path", "", "cat Path"),
    cmdlet("Import-PowerShellDataFile", "Path", "", "cat Path"),
    cmdlet("Format-Hex fhx", "Path", "", "hexdump Path"),
    cmdlet("Get-FileHash", "Path Algorithm", "", "sha256sum Path"),
    cmdlet("Select-String sls", "Pattern Path", "Include Exclude Context", "grep -P SimpleMatch:-F NotMatch:-v Quiet:-q -e=Pattern Path"),
    cmdlet("Set-Content sc", "Path Value", "", "tee Path"),
    cmdlet("Add-Content ac", "Path Value", "", "tee -a Path"),
    cmdlet("Clear-Content clc", "Path", "", "truncate Path"),
    cmdlet("Out-File", "Path Encoding", "", "tee Path"),
    cmdlet("Tee-Object tee", "Path", "Variable", "tee Path"),
    cmdlet("Export-Csv epcsv", "Path Delimiter", "", "tee Path"),
    cmdlet("Export-Clixml", "Path", "", "tee Path"),
    cmdlet("Set-ItemProperty sp", "Path Name Value", "", "touch Path"),
    cmdlet("Set-Acl", "Path AclObject", "", "touch Path"),
    cmdlet("New-Item ni", "Path", "Name ItemType Value", "touch Path"),
    cmdlet("mkdir md", "Path", "Name", "mkdir Path"),
    cmdlet("Remove-Item ri rm rmdir del erase rd", "Path", "Include Exclude Filter", "rm Recurse:-r Force:-f Path"),
    cmdlet("Copy-Item cpi cp copy", "Path Destination", "", "cp Recurse:-r Force:-f Path Destination"),
    cmdlet("Move-Item mi mv move", "Path Destination", "", "mv Force:-f Path Destination"),
    cmdlet("Rename-Item rni ren", "Path NewName", "", "mv Path"),
    cmdlet("Compress-Archive", "Path Destination", "", "zip -r Destination Path"),
    cmdlet("Expand-Archive", "Path Destination", "", "unzip Path -d=Destination"),
    cmdlet("Invoke-WebRequest iwr curl wget", "Uri", WEB, CURL),
    cmdlet("Invoke-RestMethod irm", "Uri", WEB, CURL),
    cmdlet("Start-BitsTransfer", "Source Destination", "", "curl -o=Destination Source"),
    cmdlet("Set-Location sl cd chdir", "Path", "", "cd Path"),
    cmdlet("Push-Location pushd", "Path", "", "pushd Path"),
    cmdlet("Pop-Location popd", "", "", "popd"),
    cmdlet("Get-Location gl pwd", "", "", "pwd"),
    cmdlet("Get-ChildItem gci ls dir", "Path Filter", "Include Exclude Depth", "ls Recurse:-R Path"),
    cmdlet("Get-Item gi", "Path", "", "ls -d Path"),
    cmdlet("Resolve-Path rvpa", "Path", "", "realpath Path"),
    cmdlet("Test-Path", "Path", "", "test -e Path"),
    cmdlet("Write-Output echo write", "InputObject", "", "echo InputObject"),
    cmdlet("Write-Host", "Object", "", "echo Object"),
    cmdlet("Start-Sleep sleep", "Seconds", "", "sleep Seconds"),
    cmdlet("Stop-Process spps kill", "Id", "Name", "kill Id"),
    cmdlet("Join-Path", "Path ChildPath", "", ""),
    cmdlet("Invoke-Expression iex", "Command", "", ""),
    cmdlet("Start-Process saps start", "Path ArgumentList", "WorkingDirectory", ""),
    cmdlet("Set-Alias sal", "Name Value", "", ""),
    cmdlet("New-Alias nal", "Name Value", "", ""),
];

/// The cmdlets that pass on some of their input unchanged, in lower case.
const SELECTING: &str = "where-object where ? select-object select sort-object sort get-unique gu";
/// The other cmdlets that only compute, or run the script block that they are given.
const COMPUTING: &str = "foreach-object foreach % measure-object measure group-object group compare-object compare \
    format-table ft format-list fl format-wide fw out-string out-null out-host oh convertto-json convertfrom-json \
    convertto-csv convertfrom-csv split-path get-date get-member gm write-error write-warning write-verbose \
    measure-command set-strictmode";

/// The aliases that name the system's own program where PowerShell runs on Linux or macOS.
const ALSO_PROGRAMS: &str = "cat tee mkdir rm rmdir cp mv curl wget ls kill";

/// The parameters whose values are paths.
const PATHS: &str = "Path Destination OutFile InFile";

/// The .NET methods that touch a file or a host, each with the cmdlet that does the same and how
/// many of the method's arguments that cmdlet takes.
#[rustfmt::skip]
const METHODS: &[(&str, &str, usize)] = &[
    ("file]::read file]::openread file]::opentext streamreader]::new", "Get-Content", 1),
    ("file]::write file]::append file]::create file]::openwrite streamwriter]::new", "Set-Content", 1),
    ("directory]::createdirectory", "mkdir", 1),
    ("file]::delete", "Remove-Item", 1),
    ("directory]::delete", "Remove-Item -Recurse", 1),
    ("file]::copy", "Copy-Item", 2),
    ("file]::move directory]::move", "Move-Item", 2),
    (".downloadstring .downloaddata .uploadstring .getstringasync", "Invoke-WebRequest", 1),
    (".downloadfile", "Start-BitsTransfer", 2),
    ("scriptblock]::create .invokescript", "Invoke-Expression", 1),
    ("process]::start", "Start-Process", 2),
];

/// The .NET classes whose static methods only compute.
const COMPUTING_CLASSES: &str =
    "math string char int convert datetime timespan guid regex path encoding uri version array";
/// The other methods of objects that change something.
const CHANGING_METHODS: &str = "delete save moveto copyto create kill invoke";

impl Cmdlet {
    fn name(&self) -> &'static str {
        self.names.split(' ').next().unwrap_or_default()
    }

    /// The cmdlet that `name` stands for, with its parameters bound.
    fn called(name: &str, arguments: &[Argument]) -> Option<(&'static Self, Parameters)> {
        // A module may come first, as in `Microsoft.PowerShell.Management\Get-Content`.
        let in_module = name.strip_prefix("microsoft.powershell.").and_then(|n| n.split_once('/'));
        let name = in_module.map_or(name, |(_, name)| name);
        let has_name = |row: &&Self| row.names.split(' ').any(|one| one.eq_ignore_ascii_case(name));
        let row = CMDLETS.iter().find(has_name)?;
        let given = Parameters::bind(arguments.get(1..)?, row.positional, row.named);
        let is_program = match name {
            "curl" | "wget" => {
                let is_long = |word: &Word| word.starts_bare() && word.text().len() > 3;
                let mut options = arguments.iter().flatten().filter(|word| is_long(word));
                !options.any(|word| {
                    listed("-uri -outfile -method -usebasicparsing", &word.text().to_lowercase())
                })
            }
            _ => given.has_foreign_option && listed(ALSO_PROGRAMS, name),
        };
        (!is_program).then_some((row, given))
    }

    fn posix(&self, given: &Parameters) -> Vec<Word> {
        let values = |name: &str| match given.values(name) {
            values if listed(PATHS, name) => values.iter().map(Word::as_wildcard_path).collect(),
            values => values,
        };
        let part = |part: &str| match (part.split_once(':'), part.split_once('=')) {
            (Some((switch, option)), _) => words(if given.has(switch) { option } else { "" }),
            (_, Some((option, name))) => {
                values(name).into_iter().flat_map(|value| [Word::quoted(option), value]).collect()
            }
            _ if part.starts_with(char::is_uppercase) => values(part),
            _ => words(part),
        };
        self.posix.split_whitespace().flat_map(part).collect()
    }

    fn meaning(&self, given: &Parameters) -> Meaning {
        let first = |name| given.values(name).into_iter().next();
        let mut posix = self.posix(given);
        match self.name() {
            _ if given.has("WhatIf") => return Meaning::Nothing,
            "Invoke-Expression" => {
                return Meaning::Evaluates(first("Command").unwrap_or(Word::unknown(0..0)));
            }
            "Start-Process" => {
                let arguments = given.values("ArgumentList").into_iter().flat_map(|argument| {
                    let split = argument.literal().map(|text| text.replace('\\', "/"));
                    let split = split.and_then(|text| shlex::split(&text));
                    split
                        .map_or(vec![argument], |all| all.iter().map(|w| Word::quoted(w)).collect())
                });
                return Meaning::Starts(first("Path").into_iter().chain(arguments).collect());
            }
            "Set-Alias" | "New-Alias" => {
                let alias = first("Name").zip(first("Value"));
                return alias.map_or(Meaning::Nothing, |(name, value)| Meaning::Alias(name, value));
            }
            "New-Item" | "mkdir" if given.has("Name") => {
                posix.truncate(1);
                posix.extend(below(given.values("Path"), &given.values("Name")));
            }
            "Remove-Item" if given.has("Include") || given.has("Filter") => {
                let names = [given.values("Include"), given.values("Filter")].concat();
                posix.truncate(posix.len() - given.values("Path").len());
                posix.extend(below(given.values("Path"), &names));
            }
            "Rename-Item" => {
                let beside = below(given.values("Path"), &words(".."));
                posix.extend(below(beside, &given.values("NewName")).into_iter().take(1));
            }
            _ => {}
        }
        if posix.is_empty() { Meaning::Nothing } else { Meaning::Command(posix) }
    }
}

/// The cmdlet that `name`, in lower case, stands for. `input` is what the pipeline is known to
/// hold, if the call is `piped`.
pub(super) fn find(
    name: &str,
    arguments: &[Argument],
    input: &[Word],
    piped: bool,
) -> Option<Builtin> {
    if listed(SELECTING, name) || listed(COMPUTING, name) {
        return Some(Builtin { written: arguments.concat(), meaning: Meaning::Nothing });
    }
    let (cmdlet, mut given) = Cmdlet::called(name, arguments)?;
    // Text in the pipeline is what `Select-String` searches, and files are what it reads.
    let are_files = input.iter().all(|word| word.literal().is_none());
    match cmdlet.name() {
        "Invoke-Expression" => given.take_input("Command", input),
        "Select-String" if !are_files => {}
        "Copy-Item" | "Move-Item" if piped && !given.has("Destination") => {
            given = Parameters::bind(&arguments[1..], "Destination", "Path");
            given.take_input("Path", input);
        }
        _ if cmdlet.posix.starts_with("tee") => {}
        _ => given.take_input("Path", input),
    }
    let meaning = cmdlet.meaning(&given);
    let mut program = Word::quoted(cmdlet.name());
    program.mark_as_builtin();
    let arguments = given.written.into_iter().map(Word::or_with_slashes);
    Some(Builtin { written: [program].into_iter().chain(arguments).collect(), meaning })
}

/// The cmdlet call that does what a call of the .NET `method` does. Any other method that may have
/// an effect is a command of its own name.
pub(super) fn for_method(method: &str, arguments: Vec<Argument>) -> Option<Vec<Argument>> {
    let lower = method.to_ascii_lowercase();
    let known =
        METHODS.iter().find(|(names, ..)| names.split(' ').any(|name| lower.contains(name)));
    let Some((_, cmdlet, count)) = known else {
        let last = |text: &str| text.rsplit(['.', '[']).next().unwrap_or_default().to_owned();
        let has_effect = match lower.split_once("]::") {
            Some((class, _)) => !listed(COMPUTING_CLASSES, &last(class)),
            None => listed(CHANGING_METHODS, &last(&lower)),
        };
        return has_effect.then(|| vec![vec![Word::quoted(method)]]);
    };
    let cmdlet = cmdlet.split(' ').map(|text| {
        let mut word = Word::default();
        word.push(text, Origin::Bare);
        vec![word]
    });
    Some(cmdlet.chain(arguments.into_iter().take(*count)).collect())
}

/// The strings or files that `statement` gives for `input`. Empty if they are not known.
pub(super) fn output(statement: &Statement, input: Vec<Word>) -> Vec<Word> {
    let Some(name) = statement.arguments.first().and_then(|words| words.first()) else {
        return statement.value.clone();
    };
    let name = name.text().to_lowercase();
    if listed(SELECTING, &name) {
        return input;
    }
    let Some((cmdlet, given)) = Cmdlet::called(&name, &statement.arguments) else {
        return Vec::new();
    };
    let paths = given.values("Path");
    let files = |files: Vec<Word>| {
        let mut word = Word::default();
        word.push("$(…)", Origin::Computed(true));
        vec![word.with_values(files)]
    };
    match cmdlet.name() {
        "Write-Output" => given.values("InputObject"),
        "Join-Path" => below(paths, &given.values("ChildPath")),
        "Get-Location" => words("."),
        "Resolve-Path" => paths,
        "Get-Item" => files(paths.iter().map(Word::as_wildcard_path).collect()),
        "Get-ChildItem" => {
            let names = [given.values("Filter"), given.values("Include")].concat();
            let names = if names.is_empty() { words("*") } else { names };
            // A path with a wildcard or an extension names files, and any other path a folder.
            let (named, folders): (Vec<Word>, _) =
                paths.iter().map(Word::with_slashes).partition(|path| {
                    let name = path.base_name().unwrap_or_default();
                    name.contains(['*', '.']) && !name.ends_with('.')
                });
            let inside = if named.is_empty() || !folders.is_empty() {
                below(folders, &names)
            } else {
                Vec::new()
            };
            files(named.iter().chain(&inside).map(Word::as_plain_text).collect())
        }
        _ => Vec::new(),
    }
}

/// The output of `statements`, if they are one pipeline whose output is known.
pub(super) fn output_of_all(statements: &[Statement]) -> Vec<Word> {
    let is_one_pipeline = statements.iter().skip(1).all(|statement| statement.piped);
    let stages = statements.iter().filter(|_| is_one_pipeline);
    let mut known = stages.fold(Vec::new(), |input, statement| output(statement, input));
    known.retain(|word| word.text().len() <= 4096);
    known
}

/// Each of `names` in each of `folders`, or in the working directory if there are none.
fn below(folders: Vec<Word>, names: &[Word]) -> Vec<Word> {
    let folders = if folders.is_empty() { words(".") } else { folders };
    let slash = Word::quoted("/");
    let paths = folders.iter().flat_map(|folder| {
        names.iter().map(|name| folder.joined(&slash).joined(name).as_wildcard_path())
    });
    paths.take(MAX_VALUES).collect()
}
