// Unfinished work holds text that was read or typed. It lies on disk encrypted with its token, which only the caller has.
import * as Option from "effect/Option"
import * as Schema from "effect/Schema"
import { createCipheriv, createDecipheriv, randomBytes, scryptSync } from "node:crypto"

const CIPHER = "aes-256-gcm"
const SALT_BYTES = 12
const TAG_BYTES = 16

/** A token is short, so the key is made slow to guess. */
const keyOf = (token: string, salt: Buffer): Buffer => scryptSync(token, salt, 32, { N: 4096 })

export const seal = (value: unknown, token: string): string => {
  const salt = randomBytes(SALT_BYTES)
  const cipher = createCipheriv(CIPHER, keyOf(token, salt), salt)
  return Buffer.concat([salt, cipher.update(JSON.stringify(value)), cipher.final(), cipher.getAuthTag()]).toString("base64")
}

const decrypt = Option.liftThrowable((sealed: string, token: string): string => {
  const bytes = Buffer.from(sealed, "base64")
  const salt = bytes.subarray(0, SALT_BYTES)
  const decipher = createDecipheriv(CIPHER, keyOf(token, salt), salt, { authTagLength: TAG_BYTES })
  decipher.setAuthTag(bytes.subarray(-TAG_BYTES))
  return Buffer.concat([decipher.update(bytes.subarray(SALT_BYTES, -TAG_BYTES)), decipher.final()]).toString()
})

/** `undefined` for another token, or a value that is damaged. */
export const unseal = <A, I>(schema: Schema.Schema<A, I>, sealed: string, token: string): A | undefined =>
  Option.getOrUndefined(Option.flatMap(decrypt(sealed, token), Schema.decodeUnknownOption(Schema.parseJson(schema))))
