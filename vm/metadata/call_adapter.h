// The result of linking an `invokedynamic` instruction or a signature-polymorphic call.
#pragma once

#include "vm/metadata/method.h"

namespace tessera::vm {

// A static method to call with the site's arguments and then the appendix, if there is one. It lasts as long as the
// calling class.
struct Adapter {
  Method* method;
  const Ref* appendix;
  bool has_receiver;  // the first argument must not be null
  const Ref* error;   // instead of the above: the record of a failure, whose original error is left pending
};

}  // namespace tessera::vm
