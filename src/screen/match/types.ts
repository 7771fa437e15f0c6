import { ROLES } from "../outline/items.ts"
import { OCR } from "../picture/text.ts"
import { TYPE_PREFIX } from "../tree/node.ts"

/** Every case of XCTest's `XCUIElementType`. */
export const ELEMENT_TYPES: ReadonlyArray<string> =
  `Any Other Application Group Window Sheet Drawer Alert Dialog Button RadioButton
  RadioGroup CheckBox DisclosureTriangle PopUpButton ComboBox MenuButton ToolbarButton Popover Keyboard Key NavigationBar TabBar
  TabGroup Toolbar StatusBar Table TableRow TableColumn Outline OutlineRow Browser CollectionView Slider PageIndicator
  ProgressIndicator ActivityIndicator SegmentedControl Picker PickerWheel Switch Toggle Link Image Icon SearchField ScrollView
  ScrollBar StaticText TextField SecureTextField DatePicker TextView Menu MenuItem MenuBar MenuBarItem Map WebView IncrementArrow
  DecrementArrow Timeline RatingIndicator ValueIndicator SplitGroup Splitter RelevanceIndicator ColorWell HelpTag Matte DockItem
  Ruler RulerMarker Grid LevelIndicator Cell LayoutArea LayoutItem Handle Stepper Tab TouchBar StatusItem`.split(/\s+/)

const KNOWN = new Set([...ELEMENT_TYPES, OCR, ...Object.values(ROLES)].map((type) => type.toLowerCase()))

/** Whether a selector's `type` could match anything: it is one of XCTest's, or the outline's word for one. */
export const isElementType = (type: string): boolean => KNOWN.has(type.replace(TYPE_PREFIX, "").toLowerCase())
