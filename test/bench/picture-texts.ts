// The texts that can be read whole in each captured screenshot. They are model-labelled, from the pictures. Lone characters,
// the status bar, and texts that something else cuts or lies over are left out. Each line of a paragraph is a text of its own.
const BANK = "ARAB BANK|Activity|For You|21|Activity|Change|Analytics|Transactions|Home|Payments|Rewards|Services|Help"
const CARD =
  "homepage|http://www.icloud.com|work|165 Davis Street|Hillsborough CA 94010|birthday|January 20, 1978|Notes|Send Message|Share Contact|Add to Favorites"
const NAMES =
  "JA|John Appleseed|KB|Kate Bell|Block|TC|Trace Check426|TC|Trailblaze Codex0426|AH|Anna Haro|DH|Daniel Higgins Jr.|James|Search"

export const PICTURE_TEXTS: Record<string, string> = {
  "screens/bank-home.png": `${BANK}|#Switch to arabi access view|Hi ,|Welcome back!|Hide Balances|0.00`,
  "screens/bank-home-scrolled.png": `${BANK}|0.000 JOD|this month|0.00|in|23 JOD|Tip|Manage your Spendings by setting a|monthly budget|Widgets|Edit`,
  "screens/lock-screen.png": "",
  "more-screens/game-dialog-not-in-tree.jpg": "准备|11.8w|去投票|去分享|退出游戏|取消|确定",
  "more-screens/untyped-contacts-add-field.jpg":
    "Add Field|Prefix|Phonetic first name|Pronunciation first name|Middle name|Phonetic middle name|Phonetic last name|Pronunciation last name|Maiden name|Suffix|Nickname|Department|Phonetic company name",
  "more-screens/untyped-contacts-block-popover.jpg": `${CARD}|You will not receive|phone calls, messages,|email or FaceTime from|blocked contacts.|Block Contact`,
  "more-screens/untyped-contacts-card.jpg":
    "Edit|KB|PRODUCER • CREATIVE CONSULTING|Kate Bell|KB|Contact Photo & Poster|mobile|(555) 564-8583|main|(415) 555-3695|work|kate-bell@mac.com|homepage",
  "more-screens/untyped-contacts-card-scrolled.jpg": `Edit|${CARD}|Add to List|Add to Emergency Contacts|Block Contact`,
  "more-screens/untyped-contacts-context-menu.jpg":
    "Contacts|JA|John Appleseed|KB|Kate Bell|Producer|Creative Consulting|Message|Call|Mail|Copy|Share|Make This My Card|Delete Contact|James|Search",
  "more-screens/untyped-contacts-edit.jpg":
    "KB|Add Photo|Kate|Bell|Producer|Creative Consulting|mobile|(555) 564-8583|main|(415) 555-3695|add phone|work|kate-bell@mac.com|add email",
  "more-screens/untyped-contacts-list.jpg": `Contacts|${NAMES}`,
  "more-screens/untyped-contacts-search-edit-menu.jpg": `${NAMES}|Paste|AutoFill`,
  "more-screens/untyped-contacts-share-fields.jpg":
    "Share Contact|First name|Kate|Last name|Bell|Job title|Producer|Company|Creative Consulting|mobile|(555) 564-8583|main|(415) 555-3695|work|kate-bell@mac.com|homepage|http://www.icloud.com|work|165 Davis Street|Select All Fields"
}

/** The buttons that no page source has, model-labelled too. */
export const DRAWN_CONTROLS: Record<string, { x: number; y: number; width: number; height: number }> = {
  取消: { x: 70, y: 393, width: 137, height: 42 },
  确定: { x: 207, y: 393, width: 137, height: 42 }
}
