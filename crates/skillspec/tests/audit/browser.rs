//! The HTML report in a real browser.

use crate::{doctor, project};

/// Uses the page as a reader would, and writes the visible skills after each step into the title.
const DRIVER: &str = r#"<script type="module">
const seen = [];
const note = () => seen.push([...document.querySelectorAll("[data-key]")]
  .filter((cell) => cell.checkVisibility()).slice(0, 2).map((cell) => cell.dataset.key).join("+"));
const choose = (name, value) => {
  const field = document.getElementsByName(name)[0];
  field.value = value;
  field.dispatchEvent(new Event("input", { bubbles: true }));
  note();
  field.value = "";
};
const sortBy = (n) => { document.querySelectorAll("th button")[n].click(); note(); };
note(); sortBy(1); sortBy(1); sortBy(1);
choose("text", "RECEIPTS"); choose("rule", "description-overlap"); choose("level", "low");
choose("severity", "error");
const heights = [...document.querySelectorAll(".chart i")].map((bar) => bar.offsetHeight);
seen.push(heights.length, heights.at(-1) > heights[0], document.querySelectorAll(".over").length);
document.title = seen.join(" ");
</script>"#;

#[test]
#[ignore = "needs Chromium"]
fn the_page_sorts_filters_and_charts() {
    let chromium = which::which("chromium").expect("this test needs `chromium` on PATH");
    let sandbox = project();
    let page = doctor(&sandbox, "skills --html --listing-budget 100").ok().stdout;
    assert!(!page.contains(" src=") && !page.contains(" href="), "the page must stand alone");
    sandbox.write("report.html", page.replace("</body>", &format!("{DRIVER}</body>")));
    let flags = ["--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking"];
    let mut browser = sandbox.program(chromium);
    let dom =
        xtask::run(browser.args(flags).arg("--dump-dom").arg(sandbox.path("report.html"))).ok();
    let title = dom.stdout.split("<title>").nth(1).and_then(|rest| rest.split('<').next()).unwrap();
    insta::assert_snapshot!("browser", title.replace(' ', "\n"));
}
