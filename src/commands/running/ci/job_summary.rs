//! The job summary. Ids stand only in HTML blocks, where GitHub reads no Markdown.

use firstfail_driver::{Options, Summary};

use crate::commands::running::lines;
use crate::output::visible;

/// These keep a summary far below GitHub's limit of 1 MiB for a step.
const MOST_NAMED: usize = 50;
const LONGEST_ID: usize = 300;

pub fn of(summary: &Summary, options: &Options) -> String {
    let verdict = if summary.code == 0 { "passed" } else { "failed" };
    let shard = options.sharding.as_ref().map(|sharding| format!(", shard {}", sharding.shard()));
    let lists = [
        ("Failed", &summary.failed),
        ("Flaky", &summary.flaky),
        ("Order-dependent", &summary.order_dependent),
        ("Broken by coverage", &summary.unrecordable),
    ];
    // The lists below name these tests, in a way that GitHub makes no link or mention of.
    let counts = Summary {
        flaky: Vec::new(),
        order_dependent: Vec::new(),
        unrecordable: Vec::new(),
        ..summary.clone()
    };
    let mut text = format!(
        "\n### firstfail{}: {verdict}\n\n<p>{}</p>\n",
        shard.unwrap_or_default(),
        escaped(&lines::close(&counts, options))
    );
    for (title, tests) in lists.into_iter().filter(|(_, tests)| !tests.is_empty()) {
        text += &format!("\n#### {title}\n\n<ul>\n");
        for test in tests.iter().take(MOST_NAMED) {
            let end = test.char_indices().nth(LONGEST_ID).map(|(end, _)| end);
            let shown = end.map_or_else(|| test.clone(), |end| format!("{}…", &test[..end]));
            text += &format!("<li><code>{}</code></li>\n", escaped(&shown));
        }
        if tests.len() > MOST_NAMED {
            text += &format!("<li>and {} more</li>\n", tests.len() - MOST_NAMED);
        }
        text += "</ul>\n";
    }
    text + "\n"
}

fn escaped(text: &str) -> String {
    visible(text).replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
