import { describe, expect, it } from "vitest"
import { outline } from "../../src/screen/outline/outline.ts"
import { concealSecrets } from "../../src/screen/secrets/conceal.ts"
import { asksForSecret, secretFields } from "../../src/screen/secrets/fields.ts"
import { entersText } from "../../src/screen/secrets/keys.ts"
import { app, el, navigationBar, screenOf, table } from "../support/source.ts"

const field = (attributes: string | Record<string, string>, y = 200, type = "TextField") => el(type, attributes, [20, y, 353, 44])
const text = (label: string, y = 170) => el("StaticText", label, [20, y, 200, 22])
const secretsIn = (...children: Array<string>) => [...secretFields(screenOf(app(...children)))].map(({ rect }) => rect.y)

const SECRET = `Password; Confirm new password; Passcode; PIN; Enter your PIN code; One-time code; Verification code; 6-digit code; CVV;
  Email password; Enter the code we sent to your email; Recovery phrase; 密码; 支付密碼; 短信验证码; PIN码; パスワード; 暗証番号; ﾊﾟｽﾜｰﾄﾞ;
  認証コード; Passwort; WLAN-Kennwort; Bestätigungscode; TAN; Mot de passe; Code d’accès; Code de vérification; Contraseña;
  Clave de acceso; Código de verificación; 비밀번호; 인증번호 입력; 암호`
const ORDINARY = `Password hint; Password hint (optional); Email for password reset; Search passwords; Promo code; Postal code; Shipping;
  Pin name; Opinion; Passport number; Boarding pass; Area code; 密码提示; 邮政编码; パスワードのヒント; Passworthinweis; Passwort-Hinweis;
  Kontostand; Indice de mot de passe; Code postal; Pista de la contraseña; Palabra clave; 비밀번호 힌트; 암호화폐 이름`

describe("a field", () => {
  it.each([
    [SECRET, [200]],
    [ORDINARY, []]
  ])("is judged by its label or placeholder (%#)", (names, expected) => {
    for (const name of names.split(/;\s+/)) {
      expect(secretsIn(field(name)), name).toEqual(expected)
      expect(secretsIn(field({ placeholderValue: name, value: name })), name).toEqual(expected)
    }
  })

  it.each([
    ["an identifier", [field({ name: "login.txtPasswordField2" })], [200]],
    ["an identifier of the page, where its label says otherwise", [field({ name: "password-screen-1", label: "Email" })], []],
    ["an identifier that ends in something else", [field({ name: "resetPassword_email" })], []],
    ["the caption above its placeholder", [text("Passcode"), field({ placeholderValue: "Required" })], [200]],
    ["bullets", [field({ label: "Key", value: "••••" })], [200]],
    ["the caption above it", [text("Town", 100), field("", 124), text("Password"), field("")], [200]],
    [
      "the text of its row",
      [table(el("Cell", "", [0, 200, 393, 44], text("PIN", 210), field({ placeholderValue: "Required" })))],
      [200]
    ],
    ["the title over its boxes", [navigationBar("Enter your PIN"), field("Digit 1"), field("Digit 2", 250)], [200, 250]],
    ["a code that was sent", [text("We sent a code to your phone", 100), field("", 260)], [260]],
    ["a prompt, where its name is vague", [text("Enter the 6-digit code", 100), field("Code")], [200]],
    ["a vague name with no prompt", [text("Redeem a gift", 100), field("Code")], []],
    ["the password that it confirms", [field("New password", 140), field("Confirm"), field("Town", 260)], [140, 200]],
    [
      "the eye at its side",
      [field({ placeholderValue: "At least 8 characters" }), el("Button", "Hide password", [330, 200, 44, 44])],
      [200]
    ],
    ["a chat's last message", [text("What is the wifi password?"), field("", 200, "TextView")], []],
    ["a title, where it has a name of its own", [navigationBar("Reset password"), field("Email")], []],
    ["a PIN code in an address", [field("City", 140), field("PIN code")], []],
    ["a PIN code beside an email address", [field("Email address", 140), field("PIN code")], [200]],
    ["a search for a password", [field({ label: "Password", value: "password" }, 200, "SearchField")], []],
    ["a note that mentions one", [field({ label: "Change my password", value: "Change my password" }, 200, "TextView")], []]
  ])("is judged rightly by %s", (_, children, expected) => expect(secretsIn(...children)).toEqual(expected))
})

describe("a secret that a field shows", () => {
  const textsOf = (source: string) =>
    concealSecrets(screenOf(source)).tree.nodes.flatMap(({ label, name, value }) => [label, name, value])

  it("is in no text of the tree, wherever the page repeats it", () => {
    const row = el("Cell", "Password, hunter2!", [0, 200, 393, 44], field({ label: "Password", value: "hunter2!" }))
    const texts = textsOf(app(table(row), text("You chose hunter2!", 400), field({ label: "Name", value: "Kim" }, 500)))
    expect(texts.join()).not.toContain("hunter")
    expect(texts).toEqual(expect.arrayContaining(["••••••••", "You chose ••••••••", "Kim"]))
  })

  it("leaves alone a text that may hold it by chance, and the last character of a secure field is hidden too", () => {
    const source = app(
      field({ label: "PIN", value: "1234" }),
      field({ value: "•••x" }, 300, "SecureTextField"),
      text("Order 1234", 400)
    )
    expect(textsOf(source).filter((each) => /1234|x/.test(each))).toEqual(["Order 1234", "Order 1234"])
  })

  it("leaves its field secret, with its ref", () => {
    const [empty, filled] = ["", "hunter2!"].map((value) => concealSecrets(screenOf(app(field({ label: "Password", value })))))
    const refs = [empty!, filled!].map((screen) => outline(screen, { maxLines: 9, includeHidden: false }).shown[0]?.ref)
    expect([secretFields(filled!).size, refs[0]]).toEqual([1, refs[1]])
  })

  it("is not mistaken for the placeholder of an empty one", () => {
    const screen = screenOf(app(field({ label: "Password", value: "Required", placeholderValue: "Required" })))
    expect(concealSecrets(screen)).toBe(screen)
  })
})

describe("a pad", () => {
  const pad = (type: string, label: (nth: number) => string, count = 9) =>
    Array.from({ length: count }, (_, at) =>
      el(type, label(at + 1), [40 + (at % 3) * 110, 250 + Math.floor(at / 3) * 80, 90, 70])
    )
  const DIGITS = "one two three four five six seven eight nine".split(" ")
  const CANCEL = el("Button", "Cancel", [260, 490, 90, 70])
  const isLeftToOwner = (children: Array<string>, x = 80, y = 280) => {
    const screen = screenOf(app(...children, CANCEL))
    return asksForSecret(screen) && entersText(screen, { x, y })
  }

  it.each([
    ["buttons under a prompt", [text("Enter Passcode"), ...pad("Button", String)], true],
    ["texts with letters", [text("请输入支付密码"), ...pad("StaticText", (nth) => `${nth} ABC`)], true],
    ["buttons without labels", [field("", 140, "SecureTextField"), ...pad("Button", () => "")], true],
    ["numbered buttons", [text("Enter PIN"), ...pad("Button", (nth) => `Digit ${nth}`)], true],
    ["digits in words", [text("Enter PIN"), ...pad("Button", (nth) => DIGITS[nth - 1]!)], true],
    ["a page that only offers help", [text("Welcome back"), ...pad("Button", String), text("Forgot PIN?", 700)], true],
    ["an amount", [text("Enter an amount"), ...pad("Button", String)], false],
    ["a calendar", [text("Change password"), ...pad("Button", String, 15)], false]
  ])("of %s is told apart", (_, children, expected) => expect(isLeftToOwner(children)).toBe(expected))

  it("can be cancelled, and the rest of its page touched", () => {
    const children = [text("Enter Passcode"), ...pad("Button", String)]
    expect([isLeftToOwner(children, 300, 500), isLeftToOwner(children, 200, 700)]).toEqual([false, false])
  })
})
