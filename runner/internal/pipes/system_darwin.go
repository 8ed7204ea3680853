package pipes

const bytesQueued = 0x4004667f // FIONREAD
