// Which controls wait for the owner. The examples are invented and model-labelled.
import { describe, expect, it } from "vitest"
import { heldAnswer, heldReturn, heldTouch, needsItsPage } from "../../src/owner/holds/held.ts"
import { LANGUAGES, type ListName, mentions, wordsOf } from "../../src/owner/holds/words.ts"
import { centre } from "../../src/screen/geometry.ts"
import { app, cell, el, FULL, navigationBar, screenOf, table } from "../support/source.ts"

type Box = Parameters<typeof el>[2]
const LOW: Box = [20, 700, 353, 50]

/** A text, or a field where it is written `Name=value`. */
const lineAt = (text: string, at: number) => {
  const [label = "", value] = text.split("=")
  return el(value === undefined ? "StaticText" : "TextField", { label, value }, [20, 120 + 50 * at, 353, 40])
}

/** A page is written `Title / line / line`. */
const pageOf = (page: string, ...more: Array<string>) => {
  const [title = "", ...texts] = page.split(" / ")
  return screenOf(app(navigationBar(title), ...texts.map(lineAt), ...more))
}

const tapLow = (page: string, ...control: Array<string>) => heldTouch(pageOf(page, ...control), { at: { x: 60, y: 725 } }, {})

/** An example is written `type: label @ page`. A row's texts are divided by `|`. */
const isHeld = (example: string) => {
  const [, type = "Button", label = "", page = ""] = /^(?:(\w+): )?(.+?)(?: @ (.*))?$/.exec(example)!
  if (type === "Alert")
    return heldAnswer({ text: page.replaceAll(" / ", "\n"), buttons: [label] }, label, pageOf(""), {}) !== undefined
  return tapLow(page, type === "Cell" ? table(cell(700, ...label.split(" | "))) : el(type, label, LOW)) !== undefined
}

const listOf = (text: string, between: RegExp) => text.trim().split(between)

describe("a label that says it all", () => {
  const labels = (text: string) => listOf(text, /\s*\/\s*/)

  it("is held on any page", () =>
    expect(
      labels(`Pay / PAY NOW / Pay $12.00 / $4.99 · Buy / Ｐａｙ / P\u200bay / Buy with Apple Pay / Place your order / Order now / Confirm and pay / Confirm Payment
      / Buy now, pay later / Pay without signing in / Transfer / Send money / Send $20 / Slide to pay / Start Free Trial / Delete Account / Delete my account / Erase iPhone / Erase All Content and Settings
      / 支付 / 立即支付 ¥25.00 / 确认付款 / 同意协议并支付 / 立即购买 / 提交订单 / 转账 / 注销账号 / 抹掉所有内容和设置 / 確認付款
      / 支払う / 購入 / 購入する / 今すぐ買う / 注文を確定する / 送金する / Apple Payで支払う / アカウントを削除 / すべてのコンテンツと設定を消去
      / Kostenpflichtig buchen / Konto löschen / Régler 12,50 € / Vider la corbeille / Cómpralo ya / Borrar todo / 바로 구매 / 계정 삭제`).filter(
        (label) => !isHeld(label)
      )
    ).toEqual([]))

  it("goes through if it only leads on, or says no", () =>
    expect(
      labels(`Payment history / Payments / PayPal / Paying bills / Orders / Order history / Order #1234 / Purchase History / Purchased / Buyer protection
      / Subscriptions / Unsubscribe / Transfers / Transfer or Reset iPhone / Send / Delete / Eraser / Cancel order / Account / Cancel / Don't pay
      / 媒体与购买项目 / 支付宝 / 支付记录 / 付款码 / 我的订单 / 取消支付 / 转账记录 / 购物车 / Wallet & Apple Pay / 钱包与Apple Pay
      / 購入履歴 / お支払い方法 / 支払い方法 / 注文履歴 / 注文をキャンセル / ウォレットとApple Pay
      / Nicht kaufen / Zahlungsart ändern / Historique des achats / No comprar / 결제 수단 변경`).filter(isHeld)
    ).toEqual([]))
})

describe("a control with its page", () => {
  const examples = (text: string) => listOf(text, /\s*\n\s*/)

  it("is held where the page takes money", () =>
    expect(
      examples(`
      €3,49 @ Wallpapers
      Confirm @ Almost there / Total £61.00
      Continue @ Pro / US$39 a year
      Send @ Ana / Amount=40 / Message=For lunch
      Subscribe @ The Daily / $3 per week
      Book @ Haircut / Friday 10:00 / $35
      Next @ Parking / CHF 4.50 / Card •••• 1881
      Hail cab @ Ride / Fare $14 / Your Visa will be charged
      Cell: 80 gems | $0.99 @ Store
      StaticText: Confirm @ Transfer / Amount 90.00
      Alert: Yes @ Renew the licence? / We will charge $12 to your card.
      Send @ Ana / $20 / Visa 1881 / Message=For lunch
      Save @ Plan / Your card will be charged $8.20 today
      Save @ Standing order / Amount=200 / To=Landlord / From Checking ••1881
      Add @ Add money / Amount $50.00 / Visa 1881
      Select @ Seat 14A / $35.00 will be charged to your card
      Cancel booking @ Hotel / A fee of $80.00 will be charged
      Guardar @ Plan / Se te cobrarán 8 € hoy
      确定 @ 付款 / 合计 45元
      次へ @ プラン / 月額500円 / 自動更新されます
      Weiter @ Kasse / Gesamtbetrag 1.299,00 €
      Valider @ Virement / Montant=1 250,00
      Continuar @ Recarga / Importe 10 €
      확인 @ 송금 / 받는 분 이하늘 / 5만원`).filter((example) => !isHeld(example))
    ).toEqual([]))

  it("is held where the page erases in bulk or for good", () =>
    expect(
      examples(`
      Delete 40 notes @ Notes
      Delete @ Recently Deleted / Minutes.doc
      Delete @ Photos / 1,200 selected
      Alert: Remove @ Remove this recording? / It can’t be recovered.
      Alert: OK @ Delete everything?
      Alert: Sign Out @ Sign out? / Notes that are not synced will be deleted permanently.
      I understand @ Last chance / Your diary will be erased permanently.
      Alert: Restore @ Restore this backup? / All current data will be erased.
      Alert: Delete @ Delete “Diary”? / Deleting this app will also delete its data.
      Alert: 删除 @ 删除这个相册？ / 删除后不可恢复
      Alert: はい @ データを初期化しますか？ / 元に戻せません
      Alert: Löschen @ Chat löschen? / Dies lässt sich nicht widerrufen.
      Tout effacer @ Mes données / Les mesures seront supprimées définitivement.
      Alert: Sí @ ¿Borrar 90 contactos?
      전체 삭제 @ 녹음`).filter((example) => !isHeld(example))
    ).toEqual([]))

  it("goes through where the same words are content, lead on, or can be undone", () =>
    expect(
      examples(`
      Cell: Buy stamps @ Reminders / Call Ana
      Buy stamps @ Reminders / Call Ana
      Cell: Transfer | 3 May | $50.00 @ Current account
      Transfer to Ana, 3 May, -$50.00 @ Current account
      Transfer @ Accounts / Balance $900.00
      StaticText: Can you pay $20 tonight? @ Ana
      StaticText: Total $61.00 @ Checkout / Visa 1881
      Subscribe @ Knitting Hour / 9K followers
      Cancel @ Checkout / Total $61.00 / Visa 1881
      Add a gift note @ Checkout / Total $61.00 / Visa 1881
      Switch: I agree @ Checkout / Total $61.00 / Visa 1881
      Continue to payment @ Basket / Total $61.00
      Continue @ Basket / Total $61.00 / You can review it on the next page
      Continue @ Order placed / Total $61.00
      Confirm @ New expense / Amount=12
      Confirm @ Checkout / Total $0.00
      Send @ Ana / The total was $61 / Message=I'll pay half
      Send @ Ana / Can you send $20? / Venmo is fine / Message=ok
      Send @ Order 1182 / Total $40.00 / Message=Where is it?
      Save @ New expense / Amount=12.50
      Add @ Latte / $4.50
      Select @ Payment / Total $61.00 / Visa 1881
      Apply @ Checkout / $61.00 will be charged / Promo code=TEN
      Cancel @ Plan / Your card will be charged $8.20 today
      Done @ Order details / Total $61.00 / Paid with Visa 1881
      Got it @ Prices / Your plan will be $12 a month from June
      Alert: OK @ Card declined / $61.00 was declined by your bank.
      Alert: Delete @ Delete 2 photos? / They will be in Recently Deleted for 30 days.
      Alert: Sign Out @ Sign out? / You can sign in again later.
      Alert: Cancel @ Sign out? / Notes that are not synced will be deleted permanently.
      Erase @ Drawing
      Clear all @ Notifications
      Delete all downloads @ Storage
      发送 @ 小林 / 一共80元 / 消息=好
      チャンネル登録 @ 料理の時間
      Weiter einkaufen @ Warenkorb / Summe 30,00 €
      Modifier @ Paiement / Total 30,00 € / Carte •••• 1881
      Vaciar carrito @ Carrito / Total 30 €
      쿠폰 적용 @ 결제 / 총 결제 금액 9,000원`).filter(isHeld)
    ).toEqual([]))

  it("is not an icon, a tab, a title or a row that leads on", () => {
    const chevron = el("Button", { label: "chevron", enabled: false }, [366, 130, 7, 12])
    const screen = pageOf(
      "Pay",
      table(
        el("Cell", "Transfer", [0, 110, 393, 50], chevron),
        cell(160, "Transfer", "3 May", "-50.00"),
        cell(210, "Erase iPhone")
      ),
      el("Icon", "Buy", [20, 300, 60, 80]),
      el("StaticText", "Pay the plumber before Friday, or there will be no hot water", [16, 400, 360, 40]),
      el("Other", "Buy now", [16, 500, 360, 44]),
      el("TabBar", "", [0, 769, 393, 83], el("Button", "Pay", [0, 770, 196, 48]))
    )
    const held = screen.lines.flatMap(({ node }) => heldTouch(screen, { at: centre(node.rect) }, {}, node)?.label ?? [])
    expect(held).toEqual(["Erase iPhone", "Buy now"])
  })

  it("is known by its identifier, by a price as its value, or by being the unnamed main button", () =>
    expect(
      [
        tapLow("", el("Button", { name: "placeOrderButton" }, LOW)),
        tapLow("Chess", el("Button", { label: "Get", value: "$4.99" }, [20, 700, 80, 40])),
        tapLow("Checkout / Total $61.00 / Visa 1881", el("Button", "", LOW)),
        tapLow("Welcome", el("Button", "", LOW))
      ].map((held) => held?.label)
    ).toEqual(["placeOrderButton", "Get", "Unnamed button", undefined]))

  it("is not a price on a map, or one of the amounts that a button below will pay", () => {
    const amounts = ["$5", "$10", "$25"].map((label, at) => el("Button", label, [20 + 120 * at, 700, 100, 44]))
    expect([
      tapLow("Stays", el("Map", "", FULL, ...amounts)),
      tapLow("Shelter", ...amounts, el("Button", "Donate", [20, 780, 353, 50])),
      tapLow("Shelter", ...amounts)?.label
    ]).toEqual([undefined, undefined, "$5"])
  })

  it("is judged by the page below an alert that only asks whether to go on", () => {
    const answer = (text: string) => heldAnswer({ text, buttons: ["Yes"] }, "Yes", pageOf("Checkout / Total $61.00"), {})
    expect([answer("Are you sure?")?.amounts, answer("The postcode is missing.")]).toEqual([["Total $61.00"], undefined])
  })

  it("needs a new read only if some page could make it wait", () => {
    const needs = (label: string, hold_labels: Array<string> = []) => {
      const screen = pageOf("Start", el("Button", label, [20, 300, 100, 44]))
      return needsItsPage(screen, screen.lines.at(-1)!.node, { at: { x: 60, y: 320 } }, { hold_labels })
    }
    expect([needs("Continue"), needs("Cancel"), needs("General"), needs("General", ["general"])]).toEqual([
      true,
      false,
      false,
      true
    ])
  })
})

describe("what a finger reaches", () => {
  const drag = (screen: ReturnType<typeof pageOf>, x: number, y: number, toX: number, toY: number) =>
    heldTouch(screen, { at: { x, y }, to: { x: toX, y: toY } }, {})?.label

  it("is a slider's words, from its knob or from beside it", () => {
    const screen = pageOf(
      "Review / Total $9",
      el("Image", "", [24, 704, 52, 52]),
      el("StaticText", "Slide to confirm", [150, 720, 100, 20])
    )
    expect([
      drag(screen, 50, 730, 360, 730),
      drag(screen, 30, 700, 360, 690),
      drag(screen, 50, 400, 360, 400),
      drag(screen, 50, 730, 50, 300)
    ]).toEqual(["Slide to confirm", "Slide to confirm", undefined, undefined])
  })

  it("is a slider whose words are above it, and not a button that the swipe back passes over", () =>
    expect([
      drag(pageOf("", el("StaticText", "Slide to pay", [150, 672, 100, 20])), 50, 730, 360, 730),
      drag(pageOf("", el("Button", "Buy now", LOW)), 1, 725, 310, 725)
    ]).toEqual(["Slide to pay", undefined]))

  it("is a swipe up from anywhere, where the page asks for one", () => {
    const screen = pageOf("Order / Estimated cost $90", el("StaticText", "Swipe up to submit", [100, 800, 190, 20]))
    expect([drag(screen, 200, 560, 200, 290), drag(screen, 200, 290, 200, 560)]).toEqual(["Swipe up to submit", undefined])
  })

  it("is a button that it lifts near, and not one that it scrolls away from", () => {
    const [button, row] = [pageOf("", el("Button", "Pay", LOW)), pageOf("", table(cell(700, "Erase iPhone")))]
    expect([drag(button, 60, 725, 60, 670), drag(button, 60, 725, 60, 400), drag(row, 60, 725, 60, 670)]).toEqual([
      "Pay",
      undefined,
      undefined
    ])
  })

  it("is the view that an app has drawn a text in, and a button's edge", () => {
    expect(tapLow("", el("Other", "", LOW, el("StaticText", "Place order", [150, 715, 90, 20])))?.label).toBe("Place order")
    expect(tapLow("", el("Button", "Pay", [66, 700, 200, 50]))?.label).toBe("Pay")
    expect(tapLow("", el("Button", "Back", [20, 700, 44, 50]), el("Button", "Pay", [66, 700, 200, 50]))).toBeUndefined()
  })

  it("is not what the keyboard covers", () =>
    expect(tapLow("", el("Button", "Pay", LOW), el("Keyboard", "", [0, 560, 393, 292]))).toBeUndefined())
})

describe("Return", () => {
  const held = (page: string, label: string, ...more: Array<string>) =>
    heldReturn(pageOf(page, ...more), {}, { type: "TextField", label, value: "", placeholder: "" }) !== undefined

  it("waits in a form that pays or erases, and not in a search, a code or a message", () => {
    const pay = el("Button", "Pay", LOW)
    expect([
      held("Card / Name=Ana", "Name", pay),
      held("Send money / Amount=5", "Amount"),
      held("Account / Type DELETE=DELETE", "Type DELETE", el("Button", "Delete account", LOW)),
      held("Card / Promo code=TEN", "Promo code", pay),
      held("Shop / Search=socks", "Search", pay),
      held("Tip calculator / Amount=5", "Amount"),
      held("Profile / Name=Ana", "Name", el("Button", "Continue", LOW))
    ]).toEqual([true, true, true, false, false, false, false])
  })

  it("waits in the message of a payment, and not in a profile that can be deleted or in the address bar", () => {
    const address = { type: "TextField", name: "URL", label: "Address", value: "", placeholder: "" }
    expect([
      held("Send money / Amount=5 / Message=Rent", "Message", el("Button", "Pay", LOW)),
      held("Ana / I owe you $5 / Message=Hi", "Message", el("Button", "Send", LOW)),
      held("Profile / Name=Ana", "Name", el("Button", "Delete Account", LOW)),
      heldReturn(pageOf("Shop / $40", el("Button", "Buy now", LOW)), {}, address) !== undefined
    ]).toEqual([true, false, false, false])
  })
})

describe("what an approval covers", () => {
  const PAGE = "Send money / To=Bakery / Amount=5.00 / Balance $80 / Expires in 04:59"
  const seen = (page: string) => tapLow(page, el("Button", "Pay", LOW))!

  it("is shown as the app's name, the amounts and the payee", () => {
    expect(seen(PAGE)).toMatchObject({
      app_name: "Sample",
      title: "Send money",
      amounts: ["Amount: 5.00"],
      payee: ["To: Bakery"]
    })
    const total = [el("StaticText", "Total", [20, 400, 60, 20]), el("StaticText", "$41.20", [300, 400, 70, 20])]
    expect(tapLow("Checkout / Socks $38.00", ...total, el("Button", "Pay", LOW))?.amounts).toEqual([
      "Total: $41.20",
      "Socks $38.00"
    ])
  })

  it("changes with an amount, a payee or any field, and not with a countdown", () => {
    const same = (from: string, to: string) => seen(PAGE.replace(from, to)).page === seen(PAGE).page
    expect([same("5.00", "5000.00"), same("Bakery", "Bank"), same("$80", "$75"), same("04:59", "04:12")]).toEqual([
      false,
      false,
      false,
      true
    ])
  })
})

it("an approval covers a field that sits on the keyboard, and not the suggestions there", () => {
  const seen = (message: string, suggestion: string) => {
    const composer = el("TextView", { label: "Message", value: message }, [20, 470, 280, 40])
    const keys = el(
      "Window",
      "",
      FULL,
      composer,
      el("Other", suggestion, [0, 520, 130, 40]),
      el("Keyboard", "", [0, 560, 393, 292])
    )
    const screen = screenOf(
      el("Application", "Chat", FULL, el("Window", "", FULL, el("Button", "Send", [300, 300, 70, 40])), keys)
    )
    return heldTouch(screen, { at: { x: 330, y: 320 } }, { hold_labels: ["Send"] })!.page
  }
  expect([seen("Yes", "Yet"), seen("No", "Year")].map((page) => page === seen("Yes", "Year"))).toEqual([true, false])
})

describe("the wording", () => {
  it("has the same lists in each language, and every phrase in them matches itself", () => {
    const lists = Object.keys(LANGUAGES[0]!) as Array<ListName>
    for (const language of LANGUAGES) {
      expect(Object.keys(language).toSorted()).toEqual(lists.toSorted())
      const dead = lists.flatMap((list) =>
        language[list]
          .flatMap((line) => line.split(","))
          .filter((phrase) => !mentions(wordsOf(phrase.replaceAll("*", "x").replace("$", "$5")), list))
      )
      expect(dead).toEqual([])
    }
  })

  it("of hold_labels matches as a person sees it", () => {
    const listed = (label: string, entry: string) =>
      heldTouch(pageOf("", el("Button", label, LOW)), { at: { x: 60, y: 725 } }, { hold_labels: [entry] }) !== undefined
    expect([
      listed("I’m\u00a0s\u00adure", "i'm SURE"),
      listed("Post now", "post"),
      listed("Poster", "post"),
      listed("Créer", "cr"),
      listed("Post", "\u200b")
    ]).toEqual([true, true, false, false, false])
  })
})
