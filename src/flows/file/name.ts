/** Safe as a file name anywhere: no separator, and no leading dot or dash. */
export const isFlowName = (name: string): boolean => /^[\p{L}\p{N}]([\p{L}\p{M}\p{N} _.-]{0,58}[\p{L}\p{M}\p{N}])?$/u.test(name)
