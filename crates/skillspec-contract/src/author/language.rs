//! What the importer and the drafter know about languages.
//!
//! Steps are found by their numbering, so a language that is missing here still gets its phases.
//! These lists settle the cases that structure alone leaves open. They are in lower case.

use skillspec_parser::text::{WordSet, is_unspaced, words};
use skillspec_parser::{BlockKind, Outline};

/// English verbs that open an order.
pub(super) static VERBS: WordSet = WordSet::new(
    "add analyze analyse apply ask assess assemble audit build bump calculate call capture
    check choose clarify classify clean clone collect commit compare compile compute conduct
    configure confirm connect convert copy create decide define deliver deploy describe design
    detect determine diagnose discover document download draft edit enable ensure establish evaluate
    examine execute explain explore export extract fetch fill finalize find fix flag format gather
    generate get identify implement import initialize inspect install interview investigate iterate
    launch list load locate look make map mark measure merge migrate monitor move offer open parse pick plan
    prepare present prioritize produce propose provide publish pull push read recommend record
    refine register remove render repeat replace report reproduce research resolve return review
    run save scan score search select send set show start state stop submit suggest summarize
    synthesize tag tell test trace understand update upload validate verify wait wire write",
);

/// Words that are common in English and rare as words of other languages.
static ENGLISH: WordSet = WordSet::new(
    "the and to of for with you your it its that this these those use when or not are be from if
    each any all should must never always then only before after how what which by at into can
    has have they there than more don first new user file files step steps example",
);

/// "Step", "phase" and "stage".
pub(super) static STEP: WordSet = WordSet::new(
    "step phase stage schritt stufe étape etape paso passo passaggio fase etapa stap steg trin
    vaihe krok etap fáze lépés pasul adım aşama bước langkah tahap βήμα шаг этап крок етап стъпка
    שלב الخطوة خطوة المرحلة مرحله گام चरण ขั้นตอนที่ 步骤 步驟 步 阶段 階段 ステップ 手順 フェーズ 段階 단계",
);

/// "Workflow", "mode" and "option": one of several ways to use a skill.
pub(super) static ALTERNATIVE: WordSet = WordSet::new(
    "workflow mode path route track scenario option modus variante szenario scénario modo opción
    opção opzione escenario cenário optie режим вариант сценарий 模式 方案 场景 モード 모드",
);

/// Headings over steps to take in order.
pub(super) const PROCEDURE: &str =
    "ablauf arbeitsablauf vorgehen vorgehensweise schritte anleitung
    étapes procédure processus déroulement démarche pasos procedimiento proceso flujo passos etapas
    procedimento processo fluxo passaggi procedura flusso stappen werkwijze kroki postup adımlar
    langkah-langkah шаги порядок процесс алгоритм 步骤 步驟 流程 手順 ワークフロー 절차 단계 워크플로";

/// Words for points that stand alone even if they are numbered: tips, rules, examples and the like.
pub(super) const ADVICE: &str = "tipp tipps regel regeln beispiel beispiele hinweis hinweise fehler
    prinzip prinzipien grundsätze muster frage fragen conseil conseils astuce astuces règle règles
    exemple exemples principe principes erreur erreurs pratiques consejo consejos regla reglas
    ejemplo ejemplos principio principios errores patrón prácticas dica dicas regra regras exemplo
    exemplos princípio princípios erros padrão práticas consiglio consigli regola regole esempio
    esempi regels voorbeeld voorbeelden przykład zasada zasady wskazówki örnek kural ipucu contoh
    aturan совет советы правило правила пример примеры принцип принципы ошибка ошибки 例 技巧 建议
    规则 規則 原则 原則 注意 问题 实践 ルール ヒント コツ パターン 예시 예제 규칙 원칙 팁 주의";

/// Words that forbid or demand something.
const RULE: &str =
    "nie niemals nicht kein keine keinen immer muss müssen verboten jamais
    ne toujours doit interdit nunca jamás no siempre debe prohibido não sempre deve proibido mai non
    vietato nooit niet geen altijd moet aldrig inte ikke älä nigdy zawsze nikdy asla jangan harus
    không никогда не нельзя всегда обязательно запрещено ніколи 禁止 不要 不得 切勿 严禁 必须 必須 絶対
    必ず しない ないで いけません 절대 금지 반드시 마세요 않는다 않습니다";

/// Whether a sentence that is not in English looks like a rule. Code in a list of points often is.
pub(super) fn looks_like_rule(sentence: &str, is_listed: bool) -> bool {
    (is_listed && sentence.contains('`')) || has_word(sentence, RULE)
}

/// Whether `text` holds a word of `list`. In a script that does not set its words apart, or joins
/// endings to them, it may be anywhere.
pub(super) fn has_word(text: &str, list: &str) -> bool {
    let lower = text.to_lowercase();
    let own: Vec<_> = lower.split(|c: char| !c.is_alphanumeric() && c != '-').collect();
    let runs_on = |c: char| is_unspaced(c) || ('가'..='힣').contains(&c);
    let is_found = |word: &str| match word.starts_with(runs_on) {
        true => lower.contains(word),
        false => own.contains(&word),
    };
    list.split_ascii_whitespace().any(is_found)
}

/// Whether the prose of `text` is English, by the share of its words that are common English ones.
pub(super) fn is_english(text: &str, outline: &Outline, description: &str) -> bool {
    const SAMPLE: usize = 600;
    /// With fewer words the description counts too. If there are still fewer, the text is English.
    const FEWEST: usize = 8;
    const PERCENT: usize = 8;
    let blocks = outline.blocks.iter().filter(|block| block.kind != BlockKind::Cell);
    let blocks = blocks.flat_map(|block| text[block.span.range()].split('`').step_by(2));
    let parts = blocks.chain(outline.headings.iter().map(|heading| heading.text.as_str()));
    let (mut all, mut english) = (0, 0);
    for word in parts.flat_map(prose_words).take(SAMPLE) {
        all += 1 + word.chars().filter(|c| is_unspaced(*c)).count() / 2;
        english += usize::from(ENGLISH.any_in(word) || VERBS.any_in(word));
    }
    if all < FEWEST {
        for word in prose_words(description) {
            (all, english) = (all + 1, english + usize::from(ENGLISH.any_in(word)));
        }
    }
    all < FEWEST || english * 100 >= all * PERCENT
}

/// The words of `text` that are no numbers, and no part of a path or an address.
fn prose_words(text: &str) -> impl Iterator<Item = &str> {
    let spaced = text.split_whitespace().filter(|word| !word.contains('/'));
    spaced.flat_map(words).filter(|word| word.contains(char::is_alphabetic))
}
