use howdah_conf::{Configuration, NoticeKind};

#[test]
fn what_hadoop_passes_over_is_noted_with_its_line() {
    let xml = "<configuration>
        <propery><name>a</name><value>1</value></propery>
        <property><name>b</name><value>1</value><name>c</name></property>
        <property><name>d</name><value>1</value><final>TRUE</final></property>
        <property><name>e</name><value/></property>
        <property><value>1</value></property>
        <property><name>mapred.reduce.tasks</name><value>1</value><final>true</final></property>
        <property><name>mapreduce.job.reduces</name><value>2</value></property>
        <name>f</name>
        <property><name>g</name><value>1</value><description>Fine, <b>really</b>.</description></property>
        <property><name>h</name><value>1</value>stray</property>
    </configuration>";
    let conf = Configuration::from_xml("site.xml", xml.as_bytes()).unwrap();
    let mut found: Vec<_> = conf
        .notices()
        .iter()
        .map(|notice| (notice.origin.line().unwrap(), notice.kind))
        .collect();
    found.sort_by_key(|(line, _)| *line);
    use NoticeKind::{Deprecated, EmptyValue, Ignored, NotFinal, OverriddenFinal};
    let expected = [
        (2, Ignored),
        (3, Ignored),
        (4, NotFinal),
        (5, EmptyValue),
        (6, Ignored),
        (7, Deprecated),
        (8, OverriddenFinal),
        (9, Ignored),
        (11, Ignored),
    ];
    assert_eq!(found, expected);
}

#[test]
fn notices_do_not_grow_with_a_hostile_file() {
    let xml = format!("<configuration>{}</configuration>", "<x/>".repeat(5000));
    let conf = Configuration::from_xml("site.xml", xml.as_bytes()).unwrap();
    assert_eq!(conf.notices().len(), howdah_conf::limits::NOTICES);
}
