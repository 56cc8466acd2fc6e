//! Counts words: `wordcount IN... OUT`.

use howdah::prelude::*;

fn word_count(_: &Configuration) -> Result<Definition> {
    let ones = map_lines(|line, out| {
        for word in words(line) {
            out.emit(word, 1i64)?;
        }
        Ok(())
    });
    Ok(ones.sum().sorted())
}

fn main() {
    howdah::main(word_count)
}

#[test]
fn counts_words() -> Result {
    let job = howdah::testing::TestJob::new(word_count).input("to be or\nnot to be");
    assert_eq!(job.run()?.text(), "be\t2\nnot\t1\nor\t1\nto\t2\n");
    Ok(())
}
