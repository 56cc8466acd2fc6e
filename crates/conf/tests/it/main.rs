//! Tests of the public interface.

mod conformance;
mod corrupt;
mod deserialize;
mod job_xml;
mod notices;
mod secrets;
mod site_files;

/// A `<configuration>` holding these keys and values, one property to a line from line 2.
fn document(properties: &[(&str, &str)]) -> String {
    let body: String = properties
        .iter()
        .map(|(key, value)| {
            format!("<property><name>{key}</name><value>{value}</value></property>\n")
        })
        .collect();
    format!("<configuration>\n{body}</configuration>\n")
}

fn conformance_file(name: &str) -> String {
    let directory = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/conformance");
    std::fs::read_to_string(format!("{directory}/{name}")).unwrap()
}
