//! Numbers and file names as people and their systems write them.

use crate::images::png;
use crate::{Folder, parse, scene_with_group, scene_with_primitive};

fn placed(translate: &str, rest: &str) -> String {
    scene_with_group(&format!(
        r#""translate": {translate}, "primitives": [{{"type": "cube"}}]{rest}"#
    ))
}

#[test]
fn a_point_needs_a_digit_on_one_side_only() {
    let hash = |translate| parse(&placed(translate, "")).unwrap().content_hash;
    assert_eq!(hash("[.5, -.25e1, 1.]"), hash("[0.5, -2.5, 1]"));
    assert_eq!(hash("[2.e1,0.,-3.]"), hash("[20, 0, -3]"));
    for wrong in ["[., 0, 0]", "[1.2., 0, 0]", "[1..2, 0, 0]"] {
        assert!(parse(&placed(wrong, "")).is_err(), "{wrong}");
    }
}

#[test]
fn such_numbers_change_neither_strings_nor_the_places_of_errors() {
    let text = placed("[.5, 1., 0]", "").replacen('{', r#"{"description": "\\ \" .5 1.","#, 1);
    assert_eq!(parse(&text).unwrap().description, r#"\ " .5 1."#);
    for mistake in [r#", "scale": true"#, r#", "scale": ?"#] {
        let error = |translate| parse(&placed(translate, mistake)).unwrap_err();
        assert_eq!(error("[.5, 1., .5]"), error("[ 5,  1,  5]"));
    }
}

#[test]
fn an_accent_may_be_composed_either_way() {
    for (stored, named) in [("cafe\u{301}", "caf\u{e9}"), ("caf\u{e9}", "CAFE\u{301}")] {
        let folder = Folder::new();
        folder.write(&format!("{stored}/{stored}.png"), png(1, 1, &[0; 4]));
        let keys = format!(r#""type": "cube", "textureFile": "{named}/{named}.png""#);
        assert_eq!(folder.load(scene_with_primitive(&keys)).unwrap().textures.len(), 1);
    }
}
