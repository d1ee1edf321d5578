use firstfail_core::Test;
use firstfail_formats::FileError;
use firstfail_formats::order_file::{self, OrderReader};

use crate::{assert_mentions, folder, utf16};

const IDS: [&str; 3] = ["a, \"b\"", " c ", "d\ne"];

fn read(name: &str, bytes: impl AsRef<[u8]>) -> Result<Vec<u32>, FileError> {
    let tests = IDS.map(|id| Test::new(id, 1.0));
    OrderReader::new(&tests).read(&folder(&[(name, bytes)]).path().join(name))
}

#[test]
fn a_written_order_has_one_line_a_test_and_reads_back() {
    let mut bytes = Vec::new();
    order_file::write(&mut bytes, &IDS).unwrap();
    assert_eq!(bytes.iter().filter(|&&byte| byte == b'\n').count(), 3);
    assert_eq!(read("order.txt", bytes), Ok(vec![0, 1, 2]));
}

#[test]
fn orders_from_other_tools_are_read() {
    assert_eq!(read("order.txt", utf16(" c \r\n\r\na, \"b\"  \r\n")), Ok(vec![1, 0]));
    assert_eq!(read("order.csv", "rank,test\n1,\"d\ne\"\n2,\" c \"\n"), Ok(vec![2, 1]));
}

#[test]
fn an_unknown_or_repeated_test_is_refused_at_its_line() {
    assert_mentions(read("order.txt", " c \nx\n").unwrap_err(), "order.txt:2: `x` is not a test");
    assert_mentions(
        read("order.txt", " c \n\n c \n").unwrap_err(),
        "order.txt:3: ` c ` is listed twice",
    );
    assert_mentions(read("order.txt", "\n").unwrap_err(), "lists no test");
}

#[test]
fn an_id_that_only_looks_the_same_is_found() {
    assert_eq!(read("order.txt", "a,\u{a0}\"b\"\nc\n"), Ok(vec![0, 1]));
}
