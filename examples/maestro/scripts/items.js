output.items = ["milk", "eggs", "bread", "tea"]
console.log(`${output.items.length} items to choose from`)
