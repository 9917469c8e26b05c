//! Scripts of odd shapes and sizes: each limit from both sides, and long chains that must not overflow the stack.

use spirant_tests::compile;

fn refusal(script: &str) -> Option<String> {
    compile(script).err().map(|error| error.diagnostics[0].message.clone())
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect()
}

#[test]
fn each_limit_holds_from_both_sides() {
    type Script = fn(usize) -> String;
    let limits: [(usize, &str, Script); 6] = [
        (64, "nested more than 64 deep", |depth| {
            format!("sound s {{ {}{}", "if true { ".repeat(depth - 1), "}".repeat(depth))
        }),
        (128, "more than 128 steps", |terms| {
            format!("sound s {{ wait {} }}", vec!["now"; terms].join(" + "))
        }),
        (16, "at most 16 values", |count| {
            format!("command c({})", lines(count, |index| format!("p{index}: int, ")))
        }),
        (4096, "the most is 4096", |count| {
            format!("enum E {{ {} }}\nconst t: int[E] = [_: 0]", lines(count, |index| format!("m{index}, ")))
        }),
        (4096, "more than 4096 values", |count| lines(count, |index| format!("state v{index}: int = 0\n"))),
        (16, "more than 16 deep", |depth| {
            lines(depth - 1, |index| format!("record R{index} {{ r: R{} }}\n", index + 1))
                + &format!("record R{} {{ }}\nstate r: R0 = none", depth - 1)
        }),
    ];
    for (most, message, script) in limits {
        assert_eq!(refusal(&script(most)), None);
        assert!(refusal(&script(most + 1)).is_some_and(|refusal| refusal.contains(message)), "{message}");
    }
}

#[test]
fn long_chains_compile() {
    let count = 10_000;
    let constants = lines(count, |index| format!("const c{index} = c{} + 1\n", index + 1))
        + &format!("const c{count} = 0");
    let calls = lines(count, |index| format!("fn f{index}() {{ f{}() }}\n", index + 1))
        + &format!("fn f{count}() {{ }}");
    let branches = format!(
        "input n: int = 0\nsound s {{ {} {{ }} }}",
        lines(count, |index| format!("if n == {index} {{ wait 1s }} else "))
    );
    let alternatives = format!(
        "input n: int = 0\nsound s {{ wait match n {{ {}-1 => 1s, _ => 2s }} }}",
        lines(count, |index| format!("{index}, "))
    );
    for script in [constants, calls, branches, alternatives] {
        assert_eq!(refusal(&script), None);
    }
}

#[test]
fn floods_are_refused_in_few_words() {
    for piece in ["(", "{", "}", "-", "not ", "a.", "\"", "$ ", "x\n", "if true { 1 } else "] {
        let error = compile(&format!("sound s {{ let x = {} }}", piece.repeat(20_001))).unwrap_err();
        assert!(error.diagnostics.len() <= 201 && error.to_string().len() < 200_000, "{piece}");
    }
}
