// The words by which a list says that it has more to show. Each pattern has to match a whole text.
import { caseless } from "../text.ts"

const anyOf = (...patterns: ReadonlyArray<string>): RegExp => new RegExp(`^(?:${patterns.join("|")})$`, "u")

/** A longer text is content, whatever it says. */
const LONGEST = 60

/** Builds its pattern at first use, and tests a text without its case, its arrows, its dots or a count in brackets. */
const phrases = (...patterns: ReadonlyArray<string>): ((text: string) => boolean) => {
  let pattern: RegExp | undefined
  return (text) =>
    text.length <= LONGEST &&
    (pattern ??= anyOf(...patterns)).test(
      caseless(text)
        .replace(/ ?[(（][^()（）]*[)）]/, "")
        .replace(/^[^\p{L}\p{N}]+|[^\p{L}\p{N}\p{M}]+$/gu, "")
    )
}

const NOUN = "(?: \\p{L}+){0,2}"

/** What lists commonly call their rows. */
const ROWS = "results|items|entries|posts|messages|comments|replies|transactions|orders|stories|products|reviews|rows|records"

const meansLoading = phrases(
  `(?:loading|fetching|retrieving) (?:more|older|earlier|newer|next|previous)${NOUN}`,
  "loading(?:[,.…]+ ?please wait)?|please wait",
  `(?:\\p{L}+ ){0,2}(?:wird|werden) geladen|lädt(?: mehr)?|bitte warten`,
  "chargement(?: en cours)?|veuillez patienter|cargando(?: más)?|a carregar|carregando(?: mais)?|caricamento(?: in corso)?",
  "bezig met laden|laddar|laster|indlæser|ladataan|ładowanie|wczytywanie|načítání|yükleniyor|memuat|đang tải",
  "(?:идет |идёт )?загрузка|завантаження|جار[يٍ]? التحميل|טוען|กำลังโหลด|लोड हो रहा है",
  "正在(?:加载|载入|載入|加載)\\p{L}{0,4}|\\p{L}{0,2}(?:加载|载入|載入|加載|读取|讀取)中|\\p{L}{0,5}(?:読み?込み?|ロード)中(?:です)?|読み込んでいます",
  "(?:로딩|로드|불러오는) ?중(?:입니다)?"
)

/** These can begin a row's own title, such as "Loading dock", so they count only with dots after them. */
const beginsAsLoading = phrases(
  `(?:loading|fetching|retrieving|updating|refreshing|syncing|searching|laden?|chargement|cargando|carregando|caricamento|загрузка)(?: \\S+){0,3}`
)

/** Whether a text says that something is being loaded. */
export const saysLoading = (text: string): boolean =>
  (/(?:…|\.\.)\s*$/.test(text.slice(-8)) && beginsAsLoading(text)) || meansLoading(text)

/** Whether a text offers rows that the list does not hold yet, or says that fetching them failed. */
export const offersMore = phrases(
  `(?:(?:tap|click|pull|pull up|pull down|swipe up|scroll|release) (?:here )?(?:to|for) )?(?:load|show|see|view|get|fetch) (?:the )?(?:\\d+ )?(?:more|older|earlier|newer|previous|next|remaining)(?: \\d+)?${NOUN}`,
  `(?:load|show|see|view) all(?: \\d+${NOUN})?|\\d+ more${NOUN}|(?:tap|pull|scroll) for more`,
  `(?:more|older|earlier) (?:${ROWS})|(?:load|show|see|view) all (?:${ROWS})`,
  `next (?:page|\\d+${NOUN})|(?:tap to )?(?:retry|try again)|(?:failed to|couldn't|could not|unable to) load.*`,
  `(?:mehr|weitere|ältere|frühere|alle)${NOUN} (?:laden|anzeigen|zeigen)|nächste seite|erneut versuchen`,
  `(?:charger|afficher|voir|en voir) (?:plus|davantage|la suite)${NOUN}|plus de résultats|page suivante|réessayer`,
  `(?:cargar|mostrar|ver|carregar) (?:más|mais|anteriores)${NOUN}|página siguiente|próxima página|reintentar`,
  `(?:carica|mostra|vedi) (?:altr[oie]|di più)${NOUN}|pagina successiva|meer${NOUN} (?:laden|tonen|weergeven)|(?:laad|toon) meer`,
  "(?:visa|ladda|vis|last inn|indlæs) (?:fler|flere|mer|mere)|(?:näytä|lataa) lisää|(?:pokaż|załaduj|wczytaj) więcej",
  "(?:načíst|zobrazit) (?:další|více)|daha fazla(?:sını)? (?:yükle|göster)|(?:muat|lihat|tampilkan) lebih banyak|(?:xem|tải) thêm",
  "(?:показать|загрузить) (?:ещ[её]|больше)(?: \\d+)?|(?:показати|завантажити) (?:ще|більше)|(?:تحميل|عرض) المزيد|(?:טען|הצג) עוד",
  "(?:ดู|โหลด)เพิ่มเติม|और (?:देखें|लोड करें)|\\p{L}{0,4}(?:加载|载入|載入|加載|查看|显示|顯示|展开)更[多早]\\p{L}{0,4}|下一[页頁]|点击重试",
  "(?:もっと|さらに|続きを)\\p{L}{0,6}(?:見る|みる|表示|読み込む)(?:する)?|次のページ|次の\\d+件\\p{L}{0,4}|더 ?(?:보기|불러오기)|다음 페이지"
)

/** These mean another page only on a link: on a button they mean another step, and on a row they are its title. */
export const saysNext = phrases("next|more|older|weiter|suivante?|siguiente|seguinte|avanti|volgende|далее|次へ|다음")

/** Whether a control that often ends a page is known to do something else than bring rows. */
export const bringsNoRows = phrases(
  `(?:sign|log) ?(?:in|out)|(?:add|create|edit|delete|remove|clear|reset)(?! more)(?: \\p{L}+){0,4}|done|cancel|close|save|help`,
  `learn more|(?:back to )?top|(?:about|contact|privacy|terms|legal)(?: \\S+){0,4}`
)

const RECENT =
  /(?<![\d:])\d\d?:\d\d(?![\d:])|\bago\b|(?:^|, )(?:(?:just )?now|today|yesterday|unread|\d+ ?(?:[mh]|min|hr))(?:$|, )|[昨今][天日]|[钟时分]前|未读/i

/** Whether a text gives a time of day or an age, or marks a row as unread. */
export const saysRecent = (text: string): boolean => RECENT.test(text)

const COUNT =
  /^(?:(showing|displaying|viewing|loaded|you've (?:viewed|seen)|page|seite|página|pagina) )?([\d,]+ ?(?:-|to) ?)?([\d,]+) (?:of|out of|von|sur|de|di|van) ([\d,]+)(.*)/

const namesRows = phrases(`(?:${ROWS})(?: shown| loaded)?|shown|loaded`)

/** Whether a text such as "Showing 25 of 120", "20 of 134 results" or "Page 1 of 5" counts less than the whole. */
export const countsAPart = (text: string): boolean => {
  const [, verb, range, shown = "", all = "", rest = ""] = COUNT.exec(caseless(text.slice(0, LONGEST))) ?? []
  // A bare "3 of 5" could count anything, such as stars or tasks that are done.
  return shown !== all && (verb !== undefined || (range !== undefined && rest === "") || namesRows(rest))
}

/** Whether a text reads as a sentence, as a footnote does and a section's title does not. */
export const isSentence = (text: string): boolean =>
  text.length > 80 || /[。！]\s*$/.test(text) || (/[.!]["”)]?\s*$/.test(text) && text.trim().split(/\s+/).length >= 3)
