//! Traces and nodes as people save them, and what is said of those that cannot be read.
#![allow(clippy::unwrap_used, reason = "a failure here is a failed test")]

use gangplank_sim::{Trace, nodes_from_csv};

const PLAIN: &str = "submitted,duration,gpus,queue\n0,600,8,équipe\n90.5,60,0.5,b\n";

fn trace(text: &str) -> Trace {
    Trace::from_csv(text.as_bytes()).unwrap()
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let utf16 = [0xfeff].into_iter().chain(PLAIN.encode_utf16()).flat_map(u16::to_le_bytes);
    let quoted = PLAIN.lines().map(|line| format!("\"{}\"\n", line.replace(',', "\",\"")));
    for (case, bytes) in [
        ("byte order mark", format!("\u{feff}{PLAIN}").into_bytes()),
        ("UTF-16", utf16.collect()),
        ("CRLF", PLAIN.replace('\n', "\r\n").into()),
        ("CR", PLAIN.replace('\n', "\r").into()),
        ("no last line end", PLAIN.trim_end().into()),
        ("semicolons", PLAIN.replace(',', ";").into()),
        ("decimal commas", PLAIN.replace(',', ";").replace('.', ",").into()),
        ("a line that names the separator", format!("sep=,\n{PLAIN}").into()),
        ("tabs", PLAIN.replace(',', "\t").into()),
        ("spaces", PLAIN.replace(',', " , ").into()),
        ("quotes", quoted.collect::<String>().into()),
        ("blank rows", format!("\n{}", PLAIN.replace('\n', "\n,,,\n\n")).into()),
        ("empty last column", PLAIN.replace('\n', ",\n").into()),
        ("capitals", PLAIN.replace("gpus", "GPUs").into()),
        ("floats", PLAIN.replace("600,8", "600.0,8.0").into()),
    ] {
        assert_eq!(Trace::from_csv(&bytes), Ok(trace(PLAIN)), "{case}");
    }
}

#[test]
fn the_three_forms_say_the_same_in_their_own_words() {
    let philly = "timestamp,duration,num_gpus,gpu_time,cluster\n\
        2017-10-09 07:01:55,66.0,12,792.0,a\n\
        2017-10-09 07:00:00,5.0,1,5.0,b\n";
    let plain = "submitted,duration,gpus,workers,queue\n115,66,12,2,a\n0,5,1,,b\n";
    assert_eq!(trace(philly), trace(plain));
    assert_eq!(trace(&philly.replace(" 07:01:55", "T09:01:55+02:00")), trace(plain));

    let alibaba = "name,cpu_milli,memory_mib,num_gpu,gpu_milli,qos,creation_time,deletion_time,scheduled_time\n\
        a,6000,1024,1,460,LS,10,100,30\n\
        b,500,2048,2,1000,BE,20,25,\n";
    let plain = "name,cpu,memory,gpus,submitted,duration\na,6,1Gi,0.46,10,70\nb,500m,2Gi,2,20,5\n";
    assert_eq!(trace(alibaba), trace(plain));
}

#[test]
fn a_column_that_means_nothing_is_reported() {
    assert_eq!(trace("gpus,Prio\n1,5\n").ignored_columns(), ["prio"]);
}

#[test]
fn a_bad_row_is_an_error_with_its_line() {
    let alibaba = |row| format!("cpu_milli,memory_mib,num_gpu,gpu_milli\n{row}\n");
    let timed = |rows| format!("submitted,duration,gpus\n{rows}\n");
    for (text, line, words) in [
        (String::new(), 1, "has no gpus"),
        ("My jobs\ngpus\n1\n".into(), 1, "must name the columns"),
        ("gpus\n".into(), 1, "no rows"),
        ("gpus,GPUs\n1,2\n".into(), 1, "two columns are named gpus"),
        ("gpus,submitted\n1,0\n".into(), 1, "has no duration"),
        ("gpus\r\n1\r\n\r\n\r\n-1\r\n".into(), 5, "gpus is \"-1\""),
        ("gpus,name\n1,\"a\nb\"\nx,c\n".into(), 4, "gpus is \"x\""),
        ("gpus,name\n1,\"a\n2,b\n".into(), 2, "never closes"),
        ("gpus\n1.5\n".into(), 2, "whole GPUs"),
        ("gpus\n1e9\n".into(), 2, "at most 800000"),
        ("gpus\n\u{1b}[2J\n".into(), 2, "\\u{1b}"),
        ("gpus,workers\n1,3\n".into(), 2, "the same part of one"),
        ("gpus,workers\n1,0\n".into(), 2, "from 1 to 100000"),
        ("gpus,memory\n1,\"1,5Gi\"\n".into(), 2, "memory is \"1,5Gi\""),
        ("gpus;cpu\n1.000;1\n".into(), 2, "thousands marks"),
        ("gpus;submitted;duration\n1;0,5;3,600\n".into(), 2, "thousands marks"),
        ("name,gpus\na,1\nb,2\nTotal,3\n".into(), 4, "looks like a total"),
        (timed("0,60"), 2, "has 3 cells, and this row 2"),
        (timed("0,1,000,8"), 2, "has 3 cells, and this row 4"),
        (timed("0,,8"), 2, "duration is \"\""),
        (timed("0,NaN,8"), 2, "duration is \"NaN\""),
        (timed("1700000000000,1,8"), 2, "seconds from 0"),
        (timed("01/02/2024 10:00,1,8"), 2, "a date as in"),
        (timed("2024-01-02 10:00,1,8\n20240102,1,8"), 3, "a date as in"),
        ("timestamp,duration,num_gpus\n43017.29,1,1\n".into(), 2, "a date as in"),
        (alibaba("1,1,2,500"), 2, "1000 for several GPUs"),
        (alibaba("1.5,1,1,500"), 2, "cpu_milli is \"1.5\""),
    ] {
        let error = Trace::from_csv(text.as_bytes()).unwrap_err();
        assert!(error.line == line && error.to_string().contains(words), "{text:?}: {error}");
    }
    assert_eq!(Trace::from_csv(b"gpus,name\n1,a\n1,\xe9\n").unwrap_err().line, 3);
}

#[test]
fn nodes_have_names_of_their_own() {
    let text = "sn,cpu_milli,memory_mib,gpu,model\na,1000,1,2,T4\nb,1000,1,0,\n";
    let nodes = nodes_from_csv(text.as_bytes()).unwrap();
    let models: Vec<_> = nodes.iter().map(|n| n.labels.get("model").map(|m| m.as_str())).collect();
    assert_eq!(models, [Some("T4"), None]);
    assert_eq!(nodes_from_csv(text.replace("\nb,", "\na,").as_bytes()).unwrap_err().line, 3);
}
