//! A ranking of pictures as text: for a terminal, for CI and for a spreadsheet.

use aalab_results::{ComparedAs, PictureCost, PictureMeasure, PictureRanking, RankedCell};

use crate::text::{code_span, duration, figure, for_spreadsheets, one_line, spreadsheet_text};

/// How the pictures were compared, in a sentence or two.
pub fn conditions(ranking: &PictureRanking) -> &'static str {
    match ranking.compared_as() {
        Some(ComparedAs::Bytes) => "Compared in 8 bits, with values from 0 to 1.",
        Some(ComparedAs::Linear) => {
            "Compared as floats in linear light. Only FLIP is clipped to 8 bits."
        }
        Some(ComparedAs::Display) => {
            "Compared as floats for the screen. Only FLIP is clipped to 8 bits."
        }
        None => {
            "The files are of different kinds, so their RMSE, SSIM and PSNR are taken from \
             different numbers and do not compare. Only FLIP can rank them."
        }
    }
}

/// The headings, and then a row for each cell. `quote` makes users' text safe.
fn rows(ranking: &PictureRanking, quote: fn(&str) -> String) -> Vec<Vec<String>> {
    type Column<'a> = (&'a str, Box<dyn Fn(&RankedCell) -> Option<String> + 'a>);
    let of_measure = |&measure: &PictureMeasure| -> Column {
        let text = move |loss: f64| match measure {
            PictureMeasure::Ssim => format!("{:.4}", 1.0 - loss),
            _ if loss > 0.0 && loss < 1e-5 => format!("{loss:.2e}"),
            _ => figure(loss),
        };
        (measure.label(), Box::new(move |cell| cell.comparison.loss(measure).map(text)))
    };
    let mut columns: Vec<Column> = vec![
        ("#", Box::new(|cell| Some(cell.rank.map_or("-".into(), |rank| rank.to_string())))),
        ("picture", Box::new(move |cell| Some(quote(&cell.picture.name)))),
        ("spp", Box::new(|cell| Some(cell.picture.spp?.to_string()))),
        ("time", Box::new(|cell| cell.seconds.map(duration))),
    ];
    columns.extend(ranking.measures().iter().map(of_measure));
    columns.retain(|(_, read)| ranking.cells.iter().any(|cell| read(cell).is_some()));
    let row = |cell| columns.iter().map(|(_, read)| read(cell).unwrap_or_default()).collect();
    let headings = columns.iter().map(|(heading, _)| (*heading).to_owned()).collect();
    std::iter::once(headings).chain(ranking.cells.iter().map(row)).collect()
}

fn title(ranking: &PictureRanking, quote: fn(&str) -> String) -> String {
    let (reference, measure) = (quote(&ranking.reference.name), ranking.run.rank_by.label());
    format!("Pictures against {reference}, by {measure}")
}

/// A sentence for each slope of the measure that ranks.
fn slopes(ranking: &PictureRanking, quote: fn(&str) -> String) -> Vec<String> {
    let fits = ranking.convergence.iter().filter(|fit| fit.measure == ranking.run.rank_by);
    let sentences = fits.filter_map(|fit| {
        let cost = if fit.against == PictureCost::Spp { "spp" } else { "time" };
        let one_less = if fit.measure == PictureMeasure::Ssim { "1 - " } else { "" };
        let (series, measure, slope) = (quote(&fit.series), fit.measure.label(), fit.slope?);
        Some(format!("{series}: {one_less}{measure} against {cost} has the slope {slope:.2}"))
    });
    sentences.collect()
}

pub fn terminal_summary(ranking: &PictureRanking) -> String {
    let rows = rows(ranking, one_line);
    let widest = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
    let widths: Vec<usize> = (0..rows[0].len()).map(|at| widest(at).unwrap_or(0).min(60)).collect();
    let line = |row: &Vec<String>| {
        let padded =
            row.iter().zip(&widths).enumerate().map(|(column, (text, &width))| match column {
                1 => format!("  {text:<width$}"),
                _ => format!("  {text:>width$}"),
            });
        padded.collect::<String>() + "\n"
    };
    let (title, table) = (title(ranking, one_line), rows.iter().map(line).collect::<String>());
    format!("{title}\n{}\n\n{table}\n{}", conditions(ranking), slopes(ranking, one_line).join("\n"))
}

pub fn markdown(ranking: &PictureRanking) -> String {
    let quote: fn(&str) -> String = |text| code_span(text);
    let mut rows = rows(ranking, quote);
    let rule = (0..rows[0].len()).map(|column| if column == 1 { "---" } else { "--:" }.into());
    rows.insert(1, rule.collect());
    let table: String = rows.iter().map(|row| format!("| {} |\n", row.join(" | "))).collect();
    let slopes: String = slopes(ranking, quote).iter().map(|line| format!("\n- {line}")).collect();
    format!("## {}\n\n{}\n\n{table}{slopes}\n", title(ranking, quote), conditions(ranking))
}

/// One row a cell, under the names of its fields in `results.json`.
pub fn csv(ranking: &PictureRanking) -> Vec<u8> {
    let metrics = super::metrics(ranking);
    let first = ["rank", "name", "file", "series", "spp", "seconds", "compared_as"];
    let columns = first.into_iter().chain(metrics.iter().map(|shown| shown.key));
    let columns = columns.chain(["efficiency", "image"]);
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(columns.clone()).expect("memory can be written");
    for cell in &ranking.cells {
        let fields = serde_json::to_value(cell).expect("results have only string keys");
        let text = |column| match &fields[column] {
            serde_json::Value::Null => String::new(),
            serde_json::Value::String(text) => spreadsheet_text(text),
            number => number.to_string(),
        };
        writer.write_record(columns.clone().map(text)).expect("memory can be written");
    }
    for_spreadsheets(writer.into_inner().expect("memory can be written"))
}
