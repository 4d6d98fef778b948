//! Token estimates, compared with the real tokenizer.

use skillspec_parser::{Skill, tokens};

fn error(text: &str) -> f64 {
    let exact = tiktoken_rs::o200k_base_singleton().encode_ordinary(text).len();
    (tokens::estimate(text) as f64 / exact as f64 - 1.0).abs()
}

#[test]
fn estimates_hold_in_other_scripts() {
    for text in [
        "发布新版本之前，请先运行全部测试并检查变更记录。如果测试失败，不要推送标签，而是回到上一步修复问题，然后向用户说明原因和下一步的计划。",
        "發佈新版本之前，請先執行全部測試並檢查變更紀錄。如果測試失敗，不要推送標籤，而是回到上一步修復問題，然後向使用者說明原因和下一步的計畫。",
        "新しいバージョンを公開する前に、すべてのテストを実行して変更履歴を確認してください。テストが失敗した場合はタグをプッシュせず、前の手順に戻って原因を修正します。",
        "새 버전을 배포하기 전에 모든 테스트를 실행하고 변경 기록을 확인하세요. 테스트가 실패하면 태그를 올리지 말고 이전 단계로 돌아가 원인을 수정한 다음 사용자에게 알립니다.",
        "Перед выпуском новой версии запустите все тесты и проверьте журнал изменений. Если тесты не прошли, не отправляйте метку, а вернитесь к предыдущему шагу.",
    ] {
        assert!(error(text) <= 0.05, "{} for {text}", error(text));
    }
}

#[test]
#[ignore = "needs the data set"]
fn estimates_hold_on_the_corpus() {
    let shared = xtask::data_set();
    let body_error =
        |folder: &std::path::PathBuf| error(Skill::read(&folder.join("SKILL.md")).unwrap().body());
    let mut errors: Vec<_> = xtask::corpus_skills(&shared).iter().map(body_error).collect();
    errors.sort_by(f64::total_cmp);
    let p95 = errors[errors.len() * 95 / 100];
    assert!(p95 <= 0.02, "95th percentile {p95}");
}

#[test]
fn an_offset_marks_where_a_count_is_reached() {
    assert_eq!(tokens::offset_of("one two three", 2), Some(7));
    assert_eq!(tokens::offset_of("one two three", 3), None);
}
