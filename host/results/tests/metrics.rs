//! The pages find a metric by its field, and the CSV by its function. The two must agree.

use aalab_results::{Figures, METRICS, Measured};
use serde_json::Value;

/// Gives every number in the tree a value of its own.
fn number(tree: &mut Value, next: &mut u32) {
    match tree {
        Value::Object(fields) => fields.values_mut().for_each(|field| number(field, next)),
        Value::Number(_) | Value::Null => {
            *next += 1;
            *tree = (*next).into();
        }
        _ => {}
    }
}

#[test]
fn each_metric_reads_the_field_that_it_names() {
    let mut cell = Measured { memory_bytes: Some(0), ..Measured::default() };
    (cell.accuracy.bias_squared, cell.accuracy.variance) = (Some(0.0), Some(0.0));
    cell.minified = Some(cell.accuracy.clone());
    cell.against_ideal = Some(Figures { visible_error: Some(0.0), ..Figures::default() });
    let mut stored = serde_json::to_value(cell).unwrap();
    number(&mut stored, &mut 0);
    let cell: Measured = serde_json::from_value(stored.clone()).unwrap();
    for metric in METRICS {
        let field = metric.field.split('.').fold(&stored, |tree, key| &tree[key]);
        assert_eq!(metric.of(&cell), Some(field.as_f64().expect(metric.field)), "{}", metric.field);
    }
}
