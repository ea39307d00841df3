//! Writes Excel workbooks and gzip files.

use std::io::{Cursor, Write};

/// Packs named parts as a workbook's are.
pub fn zipped(parts: &[(String, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in parts {
        archive.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes.as_ref()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// A sheet of lines whose cells have bars between them. "@45000.5" is a date, in Excel's days.
pub fn sheet_xml(lines: &str) -> String {
    let mut rows = String::new();
    for (row, line) in (1..).zip(lines.lines()) {
        rows += &format!("<row r=\"{row}\">");
        for (column, cell) in ('A'..).zip(line.split('|')) {
            let body = match cell.strip_prefix('@') {
                Some(days) => format!("s=\"1\"><v>{days}</v>"),
                None if cell.is_empty() => "s=\"1\">".to_owned(),
                None if cell.parse::<f64>().is_ok() => format!("><v>{cell}</v>"),
                None => format!("t=\"inlineStr\"><is><t>{cell}</t></is>"),
            };
            rows += &format!("<c r=\"{column}{row}\" {body}</c>");
        }
        rows += "</row>";
    }
    format!("<worksheet><sheetData>{rows}</sheetData></worksheet>")
}

/// A workbook of sheets, each with its name and its XML.
pub fn workbook_of_xml(sheets: &[(&str, Vec<u8>)]) -> Vec<u8> {
    const KINDS: &str = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
    let link = |id: usize, kind: &str, target: &str| {
        format!("<Relationship Id=\"r{id}\" Type=\"{KINDS}/{kind}\" Target=\"{target}\"/>")
    };
    let mut parts = Vec::new();
    let mut list = String::new();
    let mut links = String::new();
    for (id, (name, xml)) in (1..).zip(sheets) {
        list += &format!("<sheet name=\"{name}\" sheetId=\"{id}\" r:id=\"r{id}\"/>");
        links += &link(id, "worksheet", &format!("worksheets/sheet{id}.xml"));
        parts.push((format!("xl/worksheets/sheet{id}.xml"), xml.clone()));
    }
    let root = link(1, "officeDocument", "xl/workbook.xml");
    let styles = "<cellXfs><xf numFmtId=\"0\"/><xf numFmtId=\"22\"/></cellXfs>";
    let book = format!("<workbook xmlns:r=\"{KINDS}\"><sheets>{list}</sheets></workbook>");
    for (name, xml) in [
        ("_rels/.rels", format!("<Relationships>{root}</Relationships>")),
        ("xl/_rels/workbook.xml.rels", format!("<Relationships>{links}</Relationships>")),
        ("xl/styles.xml", format!("<styleSheet>{styles}</styleSheet>")),
        ("xl/workbook.xml", book),
    ] {
        parts.push((name.to_owned(), xml.into_bytes()));
    }
    zipped(&parts)
}

/// A workbook of sheets, each with its name and its lines as [`sheet_xml`] takes them.
pub fn workbook(sheets: &[(&str, &str)]) -> Vec<u8> {
    let sheets = sheets.iter().map(|&(name, lines)| (name, sheet_xml(lines).into_bytes()));
    workbook_of_xml(&sheets.collect::<Vec<_>>())
}

pub fn gzipped(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
    encoder.write_all(bytes.as_ref()).unwrap();
    encoder.finish().unwrap()
}
