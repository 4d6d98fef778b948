//! Tells whether a text is in another language than English, from its function words and its script.

use skillspec_parser::text::{WordSet, fold, is_stop_word, is_unspaced, words};

/// Only this many words of a text are looked at.
const MAX_WORDS: usize = 120;

/// Function words and chat fillers, folded. They are dropped only from a prompt in their own language,
/// because many also mean something in English: `die`, `pour`, `os`, `MIT`.
static FUNCTION_WORDS: [WordSet; 13] = [
    // Spanish
    WordSet::new(
        "al algo antes aqui asi cada como con cual cuales cuando cuanto de del desde despues donde \
         el ella ellos en entre era es esa esas ese eso esos esta estan estas este esto estos estoy \
         favor fue gracias ha han hasta hay hola la las le les lo los mas mi mis muy necesito ni nos \
         nuestra nuestras nuestro nuestros otra otro para pero por porque puede puedes puedo que \
         quien quiere quiero se ser si sin sobre son su sus tambien te tengo tiene toda todas todo \
         todos tu un una unas uno unos usa usar usuario y ya yo",
    ),
    // Portuguese
    WordSet::new(
        "ao aos aqui ate cada com como da das de depois dos e ela ele eles em entre era essa esse \
         esta estao este estou eu favor foi isso isto ja mais mas meu meus minha minhas muito na nao \
         nas nos nossa nosso num numa o obrigado ola onde os ou outra outro para pela pelo pode por \
         porque posso pra preciso quais qual quando que quem quer quero sao se sem ser seu sobre sua \
         tambem tem tenho toda todas todo todos um uma usa usar usuario voce",
    ),
    // French
    WordSet::new(
        "ai au aussi aux avec avons besoin bonjour ca ce cela ces cet cette chaque comme comment \
         dans de des donc du elle en entre est et etre faut il ils j je l la le les leur lorsque lui \
         ma mais merci mes moi mon n ne nos notre nous ont ou par pas peut peux plait plus pour \
         pourquoi qu quand que quel quelle qui quoi sa sans se ses si son sont suis sur ta te ton \
         tous tout toutes tres tu un une utilisateur utiliser veut veux vos votre vous",
    ),
    // Italian
    WordSet::new(
        "agli ai al alla alle anche che chi ci ciao come con cosa da dal dalla degli dei del della \
         delle di dove e ed favore fra gli grazie ha ho il io l la le lo ma mi mia mio nei nel nella \
         non nostra nostro o ogni perche piu posso puoi quale quando quella quello questa queste \
         questi questo se senza si sono su sua sul sulla suo ti tra tutte tutti tutto un una uno usa \
         usare utente voglio vorrei vuole",
    ),
    // German
    WordSet::new(
        "aber alle als auch auf aus bei beim benutzer bis bitte brauche da danke dann das dass dem \
         den der des die diese diesem diesen dieser dieses du durch ein eine einem einen einer eines \
         er es fur gibt habe haben hallo hat ich ihr im ist kann kannst kein keine konnen mal man \
         mein meine meinen mich mir mit mochte muss nach nicht noch nur ob oder ohne schon sehr sich \
         sie sind soll sollen uber um und uns unser unsere unseren verwenden vom von vor wann war \
         warum welche welcher wenn werden wie wir wird wo zu zum zur",
    ),
    // Dutch
    WordSet::new(
        "aan alle als bedankt bij dan dat de deze die dit door een en er gebruik gebruiker geen \
         graag heb hebben heeft het hoe ik je kan kun maar met mij mijn moet naar niet nog om ons \
         onze ook op te tot uit van voor waar waarom wanneer wat welke wil wordt zijn zonder",
    ),
    // Swedish, Danish and Norwegian
    WordSet::new(
        "af alla alle ar att av de den denna denne der det detta dette du eller en er et ett fra \
         fran har hur hva hvad hvordan ikke inte jag jeg kan med men mig min mina mitt nar och og om \
         pa sa skal ska som til till vad var vi vil vill",
    ),
    // Polish
    WordSet::new(
        "aby ale bez byc chce co czy dla dlaczego gdy gdzie go ich jak jaki jako jest jesli juz \
         kiedy ktora ktore ktory lub mam mi mnie moj moja moje moze mozesz na nad nie od oraz po pod \
         potrzebuje prosze przez przy sa sie ta tak te tego tej ten tym w z za ze zeby",
    ),
    // Turkish
    WordSet::new(
        "ama bana ben benim bir biz bu bunu cok da daha de degil diye en gibi hangi hem icin ile ise \
         istiyorum kadar ki lutfen mi mu nasil ne neden nedir olan olarak sen sonra su tum var veya \
         ya yok",
    ),
    // Indonesian and Malay
    WordSet::new(
        "ada adalah agar akan aku anda apa atau bagaimana bisa dalam dan dari dengan di ingin ini \
         itu jika juga kami kamu karena ke kita mau oleh pada saat saya sebuah semua sudah tidak \
         tolong untuk yang",
    ),
    // Vietnamese
    WordSet::new(
        "ban bi cac can cho chung co cua da dang de duoc gi giup hay khi khong la minh mot muon nao \
         nay nhu nhung se thi toi trong tu va ve voi",
    ),
    // Russian
    WordSet::new(
        "а без бы был была было быть в вам вас во вот все вы где да для до его ее если есть еще же \
         за и из или их к как какая какие какои когда которые которыи кто ли меня мне мое моеи можешь \
         можно мои моя мы на над надо нам нас наш наша наши не нет но ну нужен нужна нужно о об он \
         она они от по под пожалуиста после почему при привет про с со спасибо так там то только ты \
         у уже хочу чем через что чтобы эта эти это этого этои этом этот эту я",
    ),
    // Ukrainian
    WordSet::new(
        "або але без будь в вже ви від вона вони він де для до дякую є з за и і коли ласка мене мені \
         ми міи моя на не ні по потрібно при про та так треба у хочу це цеи ця ці чи чому що щоб я як \
         яка які якии якщо",
    ),
];

/// The language of a text, as far as routing needs it.
#[derive(Default)]
pub(super) struct Language {
    /// Whether it is not English.
    pub(super) is_foreign: bool,
    /// Those of the languages that fit it best. There may be several or none.
    function_words: Vec<&'static WordSet>,
}

impl Language {
    /// A text is foreign if it has at least two signs of one other language, and more of them than
    /// English function words. A sign is a function word, or a word with letters that English lacks.
    pub(super) fn of(lines: &[&str]) -> Self {
        let (mut english, mut signs) = (0, 0);
        let mut others = Vec::new();
        for word in lines.iter().flat_map(|line| words(line)).take(MAX_WORDS) {
            // Two characters of a script without spaces are about one word.
            let unspaced = word.chars().filter(|c| is_unspaced(*c)).count().div_ceil(2);
            signs += unspaced.max(usize::from(!word.is_ascii()));
            let is_acronym = word.len() > 1 && word.bytes().all(|b| b.is_ascii_uppercase());
            if unspaced > 0 || is_acronym {
                continue;
            }
            match fold(word) {
                folded if word.is_ascii() && is_stop_word(&folded) => {
                    // Most short ones, such as "a", "no" and "in", are words of other languages too.
                    english += if folded.len() > 2 { 2 } else { 1 };
                }
                folded => others.push(folded),
            }
        }
        others.sort_unstable();
        others.dedup();
        // Plain English prose is settled here, without a look at the lists.
        if signs == 0 && english >= others.len() {
            return Self::default();
        }
        let hits =
            FUNCTION_WORDS.each_ref().map(|set| others.iter().filter(|w| set.has(w)).count());
        let most = hits.into_iter().max().unwrap_or(0);
        if signs + most < 2 || signs + most <= english {
            return Self::default();
        }
        let best = FUNCTION_WORDS.iter().zip(hits).filter(|(_, hits)| *hits == most.max(1));
        Self { is_foreign: true, function_words: best.map(|(set, _)| set).collect() }
    }

    pub(super) fn is_function_word(&self, written: &str) -> bool {
        self.function_words.iter().any(|set| set.has(&fold(written)))
    }
}

#[test]
fn function_words_and_scripts_tell_the_language() {
    for (text, function_word) in [
        ("para qué sirve el puerto", "Qué"),
        ("Erstelle eine Rechnung für den Kunden", "für"),
        ("je veux une facture", "une"),
        ("maak een factuur voor de klant", "voor"),
        ("какой индекс нужен", "какой"),
    ] {
        let language = Language::of(&[text]);
        assert!(language.is_foreign && language.is_function_word(function_word), "{text}");
    }
    for text in ["把 Expo Router 的网站部署上线", "Γράψε ένα τεστ", "데이터베이스 백업"]
    {
        assert!(Language::of(&[text]).is_foreign, "{text}");
    }
    for text in [
        "de novo assembly",
        "MIT license, OS support",
        "résumé tips",
        "why do the workers die, and what is the con of a restart?",
        "what does 你好世界 mean in this file?",
    ] {
        assert!(!Language::of(&[text]).is_foreign, "{text}");
    }
}
