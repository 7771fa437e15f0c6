import { BlockList, isIP } from "node:net"

/** Whether an IP address is this computer's own. A name never is. */
export const isLoopback = (address: string): boolean => {
  const loopback = new BlockList()
  loopback.addSubnet("127.0.0.0", 8)
  loopback.addAddress("::1", "ipv6")
  return loopback.check(address, isIP(address) === 6 ? "ipv6" : "ipv4")
}
