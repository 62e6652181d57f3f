// Tables and polynomials, as scripts/math_tables.py prints them. Each polynomial equals its function at the Chebyshev
// nodes of its range, in 300-bit arithmetic. Results depend on every number here for ever.
#pragma once

#include <tessel/detail/core/bits.hpp>

namespace tessel::detail::math {

/// A factor of at most 8 bits that takes the row's significands near 1; minus its logarithm, as a multiple of 2^-32 and
/// a tail; and the same to base 2. Rows are 1/256 apart from 181/256 to 1, and then 1/128 apart.
struct LogTable {
  static constexpr int columns = 4;

  TESSEL_FUNCTION static double at(int column, u64 row) {
    // clang-format off
    static constexpr double values[columns][128] = {
      {0x1.6ap0, 0x1.68p0, 0x1.66p0, 0x1.64p0, 0x1.62p0, 0x1.6p0, 0x1.5ep0, 0x1.5cp0, 0x1.5ap0, 0x1.58p0, 0x1.58p0,
       0x1.56p0, 0x1.54p0, 0x1.52p0, 0x1.5p0, 0x1.4ep0, 0x1.4cp0, 0x1.4ap0, 0x1.4ap0, 0x1.48p0, 0x1.46p0, 0x1.44p0,
       0x1.42p0, 0x1.42p0, 0x1.4p0, 0x1.3ep0, 0x1.3cp0, 0x1.3cp0, 0x1.3ap0, 0x1.38p0, 0x1.36p0, 0x1.36p0, 0x1.34p0,
       0x1.32p0, 0x1.3p0, 0x1.3p0, 0x1.2ep0, 0x1.2cp0, 0x1.2cp0, 0x1.2ap0, 0x1.28p0, 0x1.28p0, 0x1.26p0, 0x1.24p0,
       0x1.24p0, 0x1.22p0, 0x1.2p0, 0x1.2p0, 0x1.1ep0, 0x1.1cp0, 0x1.1cp0, 0x1.1ap0, 0x1.1ap0, 0x1.18p0, 0x1.16p0,
       0x1.16p0, 0x1.14p0, 0x1.14p0, 0x1.12p0, 0x1.12p0, 0x1.1p0, 0x1.0ep0, 0x1.0ep0, 0x1.0cp0, 0x1.0cp0, 0x1.0ap0,
       0x1.0ap0, 0x1.08p0, 0x1.08p0, 0x1.06p0, 0x1.06p0, 0x1.04p0, 0x1.04p0, 0x1.02p0, 0x1p0, 0x1p0, 0x1.fcp-1,
       0x1.f8p-1, 0x1.f4p-1, 0x1.fp-1, 0x1.ecp-1, 0x1.eap-1, 0x1.e6p-1, 0x1.e2p-1, 0x1.dep-1, 0x1.dap-1, 0x1.d8p-1,
       0x1.d4p-1, 0x1.dp-1, 0x1.cep-1, 0x1.cap-1, 0x1.c8p-1, 0x1.c4p-1, 0x1.cp-1, 0x1.bep-1, 0x1.bap-1, 0x1.b8p-1,
       0x1.b4p-1, 0x1.b2p-1, 0x1.bp-1, 0x1.acp-1, 0x1.aap-1, 0x1.a6p-1, 0x1.a4p-1, 0x1.a2p-1, 0x1.9ep-1, 0x1.9cp-1,
       0x1.9ap-1, 0x1.98p-1, 0x1.94p-1, 0x1.92p-1, 0x1.9p-1, 0x1.8ep-1, 0x1.8ap-1, 0x1.88p-1, 0x1.86p-1, 0x1.84p-1,
       0x1.82p-1, 0x1.8p-1, 0x1.7ep-1, 0x1.7ap-1, 0x1.78p-1, 0x1.76p-1, 0x1.74p-1, 0x1.72p-1, 0x1.7p-1, 0x1.6ep-1,
       0x1.6cp-1},
      {-0x1.62c82f2cp-2, -0x1.5d1bdbf4p-2, -0x1.57677174p-2, -0x1.51aad874p-2, -0x1.4be5f958p-2, -0x1.4618bc2p-2,
       -0x1.40430868p-2, -0x1.3a64c558p-2, -0x1.347dd9a8p-2, -0x1.2e8e2bbp-2, -0x1.2e8e2bbp-2, -0x1.2895a13cp-2,
       -0x1.22941fbcp-2, -0x1.1c898c18p-2, -0x1.1675cabcp-2, -0x1.1058bf9cp-2, -0x1.0a324e28p-2, -0x1.0402594cp-2,
       -0x1.0402594cp-2, -0x1.fb9186d8p-3, -0x1.ef0adccp-3, -0x1.e27076ep-3, -0x1.d5c216b8p-3, -0x1.d5c216b8p-3,
       -0x1.c8ff7c78p-3, -0x1.bc28674p-3, -0x1.af3c94e8p-3, -0x1.af3c94e8p-3, -0x1.a23bc2p-3, -0x1.9525a9dp-3,
       -0x1.87fa065p-3, -0x1.87fa065p-3, -0x1.7ab8902p-3, -0x1.6d60fe7p-3, -0x1.5ff30708p-3, -0x1.5ff30708p-3,
       -0x1.526e5e38p-3, -0x1.44d2b6dp-3, -0x1.44d2b6dp-3, -0x1.371fc2p-3, -0x1.29552f8p-3, -0x1.29552f8p-3,
       -0x1.1b72ad5p-3, -0x1.0d77e7dp-3, -0x1.0d77e7dp-3, -0x1.fec9132p-4, -0x1.e27076ep-4, -0x1.e27076ep-4,
       -0x1.c5e548fp-4, -0x1.a926d3ap-4, -0x1.a926d3ap-4, -0x1.8c345d6p-4, -0x1.8c345d6p-4, -0x1.6f0d28bp-4,
       -0x1.51b073fp-4, -0x1.51b073fp-4, -0x1.341d796p-4, -0x1.341d796p-4, -0x1.16536efp-4, -0x1.16536efp-4,
       -0x1.f0a30cp-5, -0x1.b42dd72p-5, -0x1.b42dd72p-5, -0x1.77458f6p-5, -0x1.77458f6p-5, -0x1.39e87bap-5,
       -0x1.39e87bap-5, -0x1.f829b1p-6, -0x1.f829b1p-6, -0x1.7b91b08p-6, -0x1.7b91b08p-6, -0x1.fc0a8bp-7,
       -0x1.fc0a8bp-7, -0x1.fe02a7p-8, 0, 0, 0x1.0101578p-7, 0x1.0205658p-6, 0x1.8492528p-6, 0x1.0415d8ap-5,
       0x1.466aed4p-5, 0x1.67c94f2p-5, 0x1.aaef2dp-5, 0x1.eea31cp-5, 0x1.1973bd1p-4, 0x1.3bdf5a8p-4, 0x1.4d3115dp-4,
       0x1.700d30bp-4, 0x1.9335e5dp-4, 0x1.a4e7641p-4, 0x1.c885802p-4, 0x1.da72764p-4, 0x1.fe8913ap-4, 0x1.1178e82p-3,
       0x1.1aa2b7ep-3, 0x1.2d1610c8p-3, 0x1.365fcbp-3, 0x1.4913d83p-3, 0x1.527e5e48p-3, 0x1.5bf406b8p-3,
       0x1.6f0128b8p-3, 0x1.7898d858p-3, 0x1.8beafebp-3, 0x1.95a5addp-3, 0x1.9f6c407p-3, 0x1.b31d8578p-3,
       0x1.bd08738p-3, 0x1.c6ffbc7p-3, 0x1.d1037f28p-3, 0x1.e530fp-3, 0x1.ef5ade5p-3, 0x1.f991c6c8p-3, 0x1.01eae564p-2,
       0x1.0c42d678p-2, 0x1.1178e824p-2, 0x1.16b5ccbcp-2, 0x1.1bf99634p-2, 0x1.214456dp-2, 0x1.26962114p-2,
       0x1.2bef07ccp-2, 0x1.36b6776cp-2, 0x1.3c252774p-2, 0x1.419b423cp-2, 0x1.4718dc28p-2, 0x1.4c9e09ep-2,
       0x1.522ae074p-2, 0x1.57bf753cp-2, 0x1.5d5bddf4p-2},
      {0x1.8e1ab42428375p-36, -0x1.809ca508d8e0fp-34, -0x1.569b1526adb28p-36, 0x1.207d2f636c29fp-34,
       0x1.10ebe4966cd6cp-35, -0x1.c5ec27d0b7b38p-34, -0x1.a9f8ef43049f8p-36, 0x1.6ba1638d0ca33p-34,
       -0x1.87d54d645675p-34, 0x1.ee2cf63d336e5p-34, 0x1.ee2cf63d336e5p-34, -0x1.e86a35eb49305p-34,
       -0x1.ef2cb44850a7bp-35, 0x1.666050439718bp-34, 0x1.459f1fc63382bp-34, 0x1.1b52ae7605f55p-34,
       0x1.8de39411810cp-35, 0x1.65f7e4a3b085fp-35, 0x1.65f7e4a3b085fp-35, 0x1.0e0eab9555ccap-34, 0x1.1d364d6f390d6p-34,
       -0x1.57972f4f544p-34, 0x1.822375237794dp-34, 0x1.822375237794dp-34, -0x1.a9a21ac25d81fp-35,
       -0x1.6c66b14fce745p-34, -0x1.7fe5b19cc0327p-40, -0x1.7fe5b19cc0327p-40, 0x1.d4a9ce6c8ee5p-35,
       0x1.75297137d9f16p-36, -0x1.0648848100481p-34, -0x1.0648848100481p-34, -0x1.0d9091be36b2dp-35,
       -0x1.9d21c8d54765cp-35, -0x1.3c9e9e439f105p-34, -0x1.3c9e9e439f105p-34, -0x1.0da1bd17200ebp-34,
       0x1.a4170cc161358p-34, 0x1.a4170cc161358p-34, -0x1.e8f743bcd96c5p-35, -0x1.ff5234c05dc71p-35,
       -0x1.ff5234c05dc71p-35, -0x1.7b3d014830234p-34, 0x1.7b8d34cb44743p-34, 0x1.7b8d34cb44743p-34,
       0x1.20aa2aae8d733p-35, -0x1.57972f4f544p-35, -0x1.57972f4f544p-35, -0x1.6f1d0c57585fcp-34,
       -0x1.2b558d942f48bp-34, -0x1.2b558d942f48bp-34, -0x1.8cd907ad65a15p-35, -0x1.8cd907ad65a15p-35,
       0x1.a94b4641b6646p-36, -0x1.860fda49e39a2p-38, -0x1.860fda49e39a2p-38, -0x1.bd1d092998376p-36,
       -0x1.bd1d092998376p-36, 0x1.72147c5e768fap-34, 0x1.72147c5e768fap-34, -0x1.162a6617cc971p-37,
       0x1.cd1c827ae5d67p-34, 0x1.cd1c827ae5d67p-34, -0x1.96e7e231a7951p-36, -0x1.96e7e231a7951p-36,
       0x1.42a056fea4dfdp-41, 0x1.42a056fea4dfdp-41, 0x1.87ccffb30703fp-34, 0x1.87ccffb30703fp-34,
       0x1.52772ab6c055ap-37, 0x1.52772ab6c055ap-37, -0x1.f807c79f3db4fp-36, -0x1.f807c79f3db4fp-36,
       0x1.3be61dc0f225cp-34, 0, 0, -0x1.3b90c76b999d3p-34, 0x1.26b08e93e4742p-35, 0x1.91957d173697dp-35,
       -0x1.8bbbb8fe8c38ap-37, 0x1.6f1f4c6452101p-36, 0x1.a976b08209f33p-34, 0x1.f621f8346a777p-34,
       0x1.ae1eec1b036c5p-39, 0x1.19559b4553e4cp-34, -0x1.708cde856892cp-35, 0x1.03f562ed3e859p-35,
       -0x1.53f1f0b92b311p-36, 0x1.652622b8757a9p-34, -0x1.390f215b5ca2p-34, -0x1.0ed3725c734aap-34,
       -0x1.eee576bfe058fp-34, -0x1.2154d3593e843p-35, 0x1.3f23def19c5a1p-34, 0x1.1fb94f1c88713p-34,
       0x1.a04e75b32e06dp-37, 0x1.590162fa8234bp-35, 0x1.9dab06f2a9fb7p-34, 0x1.0dac67d1cad3p-34,
       -0x1.5e127023eb68ap-34, -0x1.52a88c6f2ce11p-36, -0x1.dd9c661070914p-34, 0x1.c7f46155aa8b7p-34,
       -0x1.1fd01baf4ebep-36, 0x1.12cc826b432c1p-36, -0x1.218e1ac6a7567p-34, 0x1.dec568774d57ep-34,
       -0x1.fe11ec72c5963p-36, -0x1.aa184a7e75b6fp-35, -0x1.8efededd89fbep-35, -0x1.1800d108ab2dep-34,
       0x1.9d9bcbecca0cep-34, -0x1.9396f08c1485fp-34, -0x1.e9d1cee9d3863p-34, -0x1.81b8421cc74bep-34,
       -0x1.3048ca6410b5dp-34, 0x1.a6b94ddaa28f8p-34, 0x1.d71a87deba46cp-35, -0x1.648db0f882913p-35,
       0x1.c93539f494a01p-34, -0x1.eee91324f0e88p-38, -0x1.99cf895693f28p-35, 0x1.5e8c721b76487p-34,
       -0x1.c77c9f38259f6p-35, 0x1.72c3beedc9ea5p-34, -0x1.d70a0c7bf4d9cp-36, 0x1.1a3f5bdbdcba8p-35,
       0x1.95f2fa6afbaddp-34},
      {-0x1.ffd799a83ff9bp-2, -0x1.f7a8568cb06cfp-2, -0x1.ef6d67328e22p-2, -0x1.e726aa1e754d2p-2, -0x1.ded3fd442364cp-2,
       -0x1.d6753e032ea0fp-2, -0x1.ce0a4923a587dp-2, -0x1.c592fad295b56p-2, -0x1.bd0f2e9e79031p-2,
       -0x1.b47ebf73882a1p-2, -0x1.b47ebf73882a1p-2, -0x1.abe18797f1f49p-2, -0x1.a33760a7f6051p-2,
       -0x1.9a802391e232fp-2, -0x1.91bba891f1709p-2, -0x1.88e9c72e0b226p-2, -0x1.800a563161c54p-2,
       -0x1.771d2ba7efb3cp-2, -0x1.771d2ba7efb3cp-2, -0x1.6e221cd9d0cdep-2, -0x1.6518fe4677ba7p-2,
       -0x1.5c01a39fbd688p-2, -0x1.52dbdfc4c96b3p-2, -0x1.52dbdfc4c96b3p-2, -0x1.49a784bcd1b8bp-2,
       -0x1.406463b1b0449p-2, -0x1.37124cea4cdedp-2, -0x1.37124cea4cdedp-2, -0x1.2db10fc4d9aafp-2,
       -0x1.24407ab0e073ap-2, -0x1.1ac05b291f07p-2, -0x1.1ac05b291f07p-2, -0x1.11307dad30b76p-2, -0x1.0790adbb03009p-2,
       -0x1.fbc16b902680ap-3, -0x1.fbc16b902680ap-3, -0x1.e840be74e6a4dp-3, -0x1.d49ee4c32597p-3, -0x1.d49ee4c32597p-3,
       -0x1.c0db6cdd94deep-3, -0x1.acf5e2db4ec94p-3, -0x1.acf5e2db4ec94p-3, -0x1.98edd077e70dfp-3,
       -0x1.84c2bd02f03b3p-3, -0x1.84c2bd02f03b3p-3, -0x1.70742d4ef027fp-3, -0x1.5c01a39fbd688p-3,
       -0x1.5c01a39fbd688p-3, -0x1.476a9f983f74dp-3, -0x1.32ae9e278ae1ap-3, -0x1.32ae9e278ae1ap-3,
       -0x1.1dcd197552b7bp-3, -0x1.1dcd197552b7bp-3, -0x1.08c588cda79e4p-3, -0x1.e72ec117fa5b2p-4,
       -0x1.e72ec117fa5b2p-4, -0x1.bc84240adabbap-4, -0x1.bc84240adabbap-4, -0x1.918a16e46335bp-4,
       -0x1.918a16e46335bp-4, -0x1.663f6fac91316p-4, -0x1.3aa2fdd27f1c3p-4, -0x1.3aa2fdd27f1c3p-4,
       -0x1.0eb389fa29f9bp-4, -0x1.0eb389fa29f9bp-4, -0x1.c4dfab90aab5fp-5, -0x1.c4dfab90aab5fp-5,
       -0x1.6bad3758efd87p-5, -0x1.6bad3758efd87p-5, -0x1.11cd1d5133413p-5, -0x1.11cd1d5133413p-5,
       -0x1.6e79685c2d22ap-6, -0x1.6e79685c2d22ap-6, -0x1.6fe50b6ef0851p-7, 0, 0, 0x1.72c7ba20f7327p-7,
       0x1.743ee861f3556p-6, 0x1.184b8e4c56af8p-5, 0x1.77394c9d958d5p-5, 0x1.d6ebd1f1febfep-5, 0x1.0387efbca869ep-4,
       0x1.33f7cde14cf5ap-4, 0x1.64ce26c067157p-4, 0x1.960caf9abb7cap-4, 0x1.c7b528b70f1c5p-4, 0x1.e0b1ae8f2fd56p-4,
       0x1.097e38ce60649p-3, 0x1.22dadc2ab3497p-3, 0x1.2f9e32d5bfdd1p-3, 0x1.494f863b8df35p-3, 0x1.563dc29ffacb2p-3,
       0x1.7046031c79f85p-3, 0x1.8a8980abfbd32p-3, 0x1.97c1cb13c7ec1p-3, 0x1.b2602497d5346p-3, 0x1.bfc67a7fff4ccp-3,
       0x1.dac22d3e441d3p-3, 0x1.e857d3d361368p-3, 0x1.f5fd8a9063e35p-3, 0x1.08bce0d95fa38p-2, 0x1.0fa848044b351p-2,
       0x1.1d982c9d52708p-2, 0x1.249cd2b13cd6cp-2, 0x1.2baa0c34be1ecp-2, 0x1.39de8e1559f6fp-2, 0x1.4106017c3eca3p-2,
       0x1.48365e695d797p-2, 0x1.4f6fbb2cec598p-2, 0x1.5dfdcf1eeae0ep-2, 0x1.6552b49986277p-2, 0x1.6cb0f6865c8eap-2,
       0x1.7418acebbf18fp-2, 0x1.8304d90c11fd3p-2, 0x1.8a8980abfbd32p-2, 0x1.921800924dd3bp-2, 0x1.99b072a96c6b2p-2,
       0x1.a152f142981b4p-2, 0x1.a8ff971810a5ep-2, 0x1.b0b67f4f4681p-2, 0x1.c043859e2fdb3p-2, 0x1.c819dc2d45fe4p-2,
       0x1.cffae611ad12bp-2, 0x1.d7e6c0abc3579p-2, 0x1.dfdd89d586e2bp-2, 0x1.e7df5fe538ab3p-2, 0x1.efec61b011f85p-2,
       0x1.f804ae8d0cd02p-2},
    };
    // clang-format on
    return values[column][row];
  }
};

/// log2(1 + r) / r, for |r| up to 0.006.
struct BinaryLogSlope {
  static constexpr int terms = 4;

  TESSEL_FUNCTION static constexpr double coefficient(int k) {
    constexpr double values[terms] = {0x1.7154765284ca7p0, -0x1.715476526286dp-1, 0x1.ec7356dde3631p-2,
                                      -0x1.7156bb3e1af73p-2};
    return values[k];
  }
};

/// (log(1 + r) - r + r^2 / 2) / r^3, for the same r.
struct LogRest {
  static constexpr int terms = 6;

  TESSEL_FUNCTION static constexpr double coefficient(int k) {
    constexpr double values[terms] = {0x1.5555555555558p-2, -0x1.0000000000003p-2, 0x1.99999996d1161p-3,
                                      -0x1.55555552d412p-3, 0x1.24956e79d54bep-3,  -0x1.0002d4ccd9755p-3};
    return values[k];
  }
};

/// (log(1 + x) - x) / x^2, for |x| up to 1/16.
struct Log1pRest {
  static constexpr int terms = 10;

  TESSEL_FUNCTION static constexpr double coefficient(int k) {
    constexpr double values[terms] = {-0x1.0000000000001p-1, 0x1.5555555555558p-2,  -0x1.ffffffffef31bp-3,
                                      0x1.999999998a15ep-3,  -0x1.555555dbbb916p-3, 0x1.249249a0a4b28p-3,
                                      -0x1.fffd0ff2d78edp-4, 0x1.c719bb8562ff5p-4,  -0x1.9cf398ff25446p-4,
                                      0x1.777523017d7f2p-4};
    return values[k];
  }
};

/// 2^(row / 128), as a short head and a tail; and as one double.
struct ExpTable {
  static constexpr int columns = 3;

  TESSEL_FUNCTION static double at(int column, u64 row) {
    // clang-format off
    static constexpr double values[columns][128] = {
      {0x1p0, 0x1.0163da8p0, 0x1.02c9a4p0, 0x1.04315e8p0, 0x1.059b0dp0, 0x1.0706b28p0, 0x1.0874518p0, 0x1.09e3ec8p0,
       0x1.0b5587p0, 0x1.0cc9228p0, 0x1.0e3ec3p0, 0x1.0fb66bp0, 0x1.11301dp0, 0x1.12abdcp0, 0x1.1429abp0, 0x1.15a98c8p0,
       0x1.172b84p0, 0x1.18af938p0, 0x1.1a35be8p0, 0x1.1bbe088p0, 0x1.1d4873p0, 0x1.1ed502p0, 0x1.2063b88p0,
       0x1.21f499p0, 0x1.2387a7p0, 0x1.251ce5p0, 0x1.26b4568p0, 0x1.284dfep0, 0x1.29e9df8p0, 0x1.2b87fdp0,
       0x1.2d285a8p0, 0x1.2ecafa8p0, 0x1.306fe08p0, 0x1.32171p0, 0x1.33c08bp0, 0x1.356c56p0, 0x1.371a738p0,
       0x1.38cae7p0, 0x1.3a7db38p0, 0x1.3c32dcp0, 0x1.3dea65p0, 0x1.3fa4508p0, 0x1.4160a2p0, 0x1.431f5d8p0,
       0x1.44e086p0, 0x1.46a41fp0, 0x1.486a2b8p0, 0x1.4a32afp0, 0x1.4bfdad8p0, 0x1.4dcb298p0, 0x1.4f9b278p0,
       0x1.516daap0, 0x1.5342b58p0, 0x1.551a4c8p0, 0x1.56f4738p0, 0x1.58d12d8p0, 0x1.5ab07ep0, 0x1.5c92688p0,
       0x1.5e76f18p0, 0x1.605e1b8p0, 0x1.6247ebp0, 0x1.6434638p0, 0x1.662388p0, 0x1.68155d8p0, 0x1.6a09e68p0,
       0x1.6c01278p0, 0x1.6dfb24p0, 0x1.6ff7df8p0, 0x1.71f75e8p0, 0x1.73f9a48p0, 0x1.75feb58p0, 0x1.780695p0,
       0x1.7a1147p0, 0x1.7c1edp0, 0x1.7e2f338p0, 0x1.8042758p0, 0x1.8258998p0, 0x1.8471a48p0, 0x1.868d998p0,
       0x1.88ac7d8p0, 0x1.8ace54p0, 0x1.8cf3218p0, 0x1.8f1ae98p0, 0x1.9145b08p0, 0x1.93737bp0, 0x1.95a44c8p0,
       0x1.97d82ap0, 0x1.9a0f17p0, 0x1.9c4918p0, 0x1.9e86318p0, 0x1.a0c6678p0, 0x1.a309bfp0, 0x1.a5503bp0, 0x1.a799e1p0,
       0x1.a9e6b58p0, 0x1.ac36bcp0, 0x1.ae89f98p0, 0x1.b0e0728p0, 0x1.b33a2b8p0, 0x1.b59729p0, 0x1.b7f76fp0,
       0x1.ba5b03p0, 0x1.bcc1e9p0, 0x1.bf2c258p0, 0x1.c199bep0, 0x1.c40ab6p0, 0x1.c67f13p0, 0x1.c8f6d98p0, 0x1.cb720ep0,
       0x1.cdf0b58p0, 0x1.d072d48p0, 0x1.d2f8708p0, 0x1.d5818ep0, 0x1.d80e318p0, 0x1.da9e6p0, 0x1.dd321fp0,
       0x1.dfc973p0, 0x1.e264618p0, 0x1.e502ee8p0, 0x1.e7a51f8p0, 0x1.ea4afap0, 0x1.ecf483p0, 0x1.efa1bfp0,
       0x1.f252b38p0, 0x1.f507658p0, 0x1.f7bfdbp0, 0x1.fa7c18p0, 0x1.fd3c228p0},
      {0, 0x1.fb33356d84a67p-28, -0x1.887f9f1190835p-28, 0x1.b9fe12f5ce3e7p-30, 0x1.8ac2ba1d73e2ap-27,
       0x1.ddf6ddc6dc404p-28, 0x1.d66f20230d7c9p-30, 0x1.6379c1a290f03p-27, -0x1.833b784eb3a37p-27,
       0x1.b923fba03db83p-27, 0x1.69e8d10103a17p-27, -0x1.2ce50dcdf6e22p-36, 0x1.25b50a4ebbf1bp-32,
       0x1.b0c72fee4aeb5p-30, -0x1.56d2204cbefe7p-28, 0x1.4b1ca24901aaep-29, -0x1.c15742919041cp-27,
       0x1.191bd3777ee17p-29, 0x1.b7e5ba9e5b4c8p-27, -0x1.fdd19632a70c7p-27, 0x1.68b9aa7805b8p-28, 0x1.7e6c8e5c40dp-27,
       0x1.8a3358ee3bac1p-30, 0x1.7ddc962552fd3p-28, -0x1.8a9dc7993e052p-28, -0x1.35670329f5521p-30,
       -0x1.0ec1916d42cc6p-27, 0x1.f5638096cf15dp-28, -0x1.70108f69ed175p-27, 0x1.b5b31ffbbd48dp-29,
       -0x1.1bfcf4bff6e2bp-28, 0x1.3e2f5611ca0f4p-28, 0x1.18db8a96f46adp-27, -0x1.d993e76563187p-27,
       0x1.320b7fa64e431p-27, -0x1.b5803cdae772ep-30, -0x1.8aac6ab1d756p-29, -0x1.7d13cd3d2b1a8p-27,
       -0x1.8d30048af21b7p-27, 0x1.89d47242000f9p-27, -0x1.f6e5eee525f6fp-27, -0x1.a9bff22fa047fp-27,
       0x1.f72e29f84325cp-28, 0x1.50a896dc70444p-28, 0x1.8624b40c4dbdp-30, -0x1.717fd446d7686p-27,
       -0x1.1f6197f61f2e2p-27, 0x1.afa7bcce5b17ap-29, -0x1.64eaec715e343p-27, 0x1.fddd0d63b36efp-28,
       -0x1.62d35952cc275p-28, 0x1.67b320e0897a9p-27, -0x1.62b07e20f57c4p-28, 0x1.2ec9076297631p-27,
       -0x1.4ad82599135p-28, -0x1.b41c016d6a1eap-27, -0x1.5bd5eb539b67fp-27, 0x1.2ca35b80e258ep-27,
       -0x1.296f5bc8b20dap-27, 0x1.76dc08b076f59p-28, 0x1.d2ac258f87d03p-31, -0x1.999e701c483c7p-27,
       0x1.2a91124893ecfp-27, -0x1.d9ab467bf1d47p-27, -0x1.80c4336f74d05p-28, -0x1.7a12a08944ab3p-27,
       -0x1.cd72e886ef8eap-27, 0x1.519483cf87e1bp-28, 0x1.d8bee7ba46e1ep-29, 0x1.4b02e77ab934ap-29,
       -0x1.bd98374091656p-28, -0x1.0d1604f328fecp-31, 0x1.f580c36bea881p-27, 0x1.30c1327c49334p-28,
       -0x1.30b19defa2fd4p-28, -0x1.e0f2f724f90ccp-27, 0x1.4cce128acf88bp-28, -0x1.dc385331ad094p-28,
       0x1.a2497640720edp-27, 0x1.8a669966530bdp-28, 0x1.15506dadd3e2bp-27, -0x1.4abb7410d55e3p-28,
       0x1.1577362b98274p-28, 0x1.c8ffe2c4530dap-27, 0x1.9b8bc9e8a0388p-29, 0x1.e4290774da41bp-27,
       -0x1.0d8d83a30b6f8p-31, 0x1.940f737462137p-29, 0x1.51f8480e3e236p-27, 0x1.e323231824ca8p-28,
       0x1.aef2b2594d6d4p-27, -0x1.dae966539f47p-27, 0x1.1f12ae45a1225p-27, 0x1.9859ac3796fd9p-27,
       -0x1.4301205e0a6dep-27, -0x1.606431f9234cbp-31, 0x1.5ad3ad5e8734dp-28, 0x1.8db66590842adp-28,
       0x1.3c57ebdaff43ap-30, -0x1.0d536338e3bf7p-27, 0x1.7daf237553d84p-27, 0x1.420c930819679p-29,
       0x1.2f074891ee83dp-30, 0x1.eb8f0442046b8p-27, -0x1.3d56b1eeef9a7p-27, -0x1.7c2c975903ef8p-39,
       -0x1.a82eb4b5dec8p-28, -0x1.fc8c257729a1ep-27, -0x1.8837cb757e1a1p-27, -0x1.511e031dd83b5p-27,
       0x1.03c4bdc687918p-27, 0x1.b13e315bc2473p-33, -0x1.822dbc6d12fd3p-27, -0x1.367c68447b063p-28,
       0x1.ed9942b84600dp-27, 0x1.80da3025b4aefp-27, 0x1.bdcdaf5cb4656p-27, -0x1.852f6baf6c4fp-27,
       -0x1.d30027630bb4p-30, 0x1.e3a641a5aa459p-27, 0x1.52486cc2c7b9dp-27, -0x1.38cc07b927e77p-27,
       -0x1.9ea5d888e02dep-28, -0x1.288ad162f2d2p-29, 0x1.b722a033a7c26p-27, -0x1.31a0f63b7625ap-27,
       0x1.9e90d82e90a7ep-28, 0x1.c7b8f884badd2p-27},
      {0x1p0, 0x1.0163da9fb3335p0, 0x1.02c9a3e778061p0, 0x1.04315e86e7f85p0, 0x1.059b0d3158574p0, 0x1.0706b29ddf6dep0,
       0x1.0874518759bc8p0, 0x1.09e3ecac6f383p0, 0x1.0b5586cf9890fp0, 0x1.0cc922b7247f7p0, 0x1.0e3ec32d3d1a2p0,
       0x1.0fb66affed31bp0, 0x1.11301d0125b51p0, 0x1.12abdc06c31ccp0, 0x1.1429aaea92dep0, 0x1.15a98c8a58e51p0,
       0x1.172b83c7d517bp0, 0x1.18af9388c8deap0, 0x1.1a35beb6fcb75p0, 0x1.1bbe084045cd4p0, 0x1.1d4873168b9aap0,
       0x1.1ed5022fcd91dp0, 0x1.2063b88628cd6p0, 0x1.21f49917ddc96p0, 0x1.2387a6e756238p0, 0x1.251ce4fb2a63fp0,
       0x1.26b4565e27cddp0, 0x1.284dfe1f56381p0, 0x1.29e9df51fdee1p0, 0x1.2b87fd0dad99p0, 0x1.2d285a6e4030bp0,
       0x1.2ecafa93e2f56p0, 0x1.306fe0a31b715p0, 0x1.32170fc4cd831p0, 0x1.33c08b26416ffp0, 0x1.356c55f929ff1p0,
       0x1.371a7373aa9cbp0, 0x1.38cae6d05d866p0, 0x1.3a7db34e59ff7p0, 0x1.3c32dc313a8e5p0, 0x1.3dea64c123422p0,
       0x1.3fa4504ac801cp0, 0x1.4160a21f72e2ap0, 0x1.431f5d950a897p0, 0x1.44e086061892dp0, 0x1.46a41ed1d0057p0,
       0x1.486a2b5c13cdp0, 0x1.4a32af0d7d3dep0, 0x1.4bfdad5362a27p0, 0x1.4dcb299fddd0dp0, 0x1.4f9b2769d2ca7p0,
       0x1.516daa2cf6642p0, 0x1.5342b569d4f82p0, 0x1.551a4ca5d920fp0, 0x1.56f4736b527dap0, 0x1.58d12d497c7fdp0,
       0x1.5ab07dd485429p0, 0x1.5c9268a5946b7p0, 0x1.5e76f15ad2148p0, 0x1.605e1b976dc09p0, 0x1.6247eb03a5585p0,
       0x1.6434634ccc32p0, 0x1.6623882552225p0, 0x1.68155d44ca973p0, 0x1.6a09e667f3bcdp0, 0x1.6c012750bdabfp0,
       0x1.6dfb23c651a2fp0, 0x1.6ff7df9519484p0, 0x1.71f75e8ec5f74p0, 0x1.73f9a48a58174p0, 0x1.75feb564267c9p0,
       0x1.780694fde5d3fp0, 0x1.7a11473eb0187p0, 0x1.7c1ed0130c132p0, 0x1.7e2f336cf4e62p0, 0x1.80427543e1a12p0,
       0x1.82589994cce13p0, 0x1.8471a4623c7adp0, 0x1.868d99b4492edp0, 0x1.88ac7d98a6699p0, 0x1.8ace5422aa0dbp0,
       0x1.8cf3216b5448cp0, 0x1.8f1ae99157736p0, 0x1.9145b0b91ffc6p0, 0x1.93737b0cdc5e5p0, 0x1.95a44cbc8520fp0,
       0x1.97d829fde4e5p0, 0x1.9a0f170ca07bap0, 0x1.9c49182a3f09p0, 0x1.9e86319e32323p0, 0x1.a0c667b5de565p0,
       0x1.a309bec4a2d33p0, 0x1.a5503b23e255dp0, 0x1.a799e1330b358p0, 0x1.a9e6b5579fdbfp0, 0x1.ac36bbfd3f37ap0,
       0x1.ae89f995ad3adp0, 0x1.b0e07298db666p0, 0x1.b33a2b84f15fbp0, 0x1.b59728de5593ap0, 0x1.b7f76f2fb5e47p0,
       0x1.ba5b030a1064ap0, 0x1.bcc1e904bc1d2p0, 0x1.bf2c25bd71e09p0, 0x1.c199bdd85529cp0, 0x1.c40ab5fffd07ap0,
       0x1.c67f12e57d14bp0, 0x1.c8f6d9406e7b5p0, 0x1.cb720dcef9069p0, 0x1.cdf0b555dc3fap0, 0x1.d072d4a07897cp0,
       0x1.d2f87080d89f2p0, 0x1.d5818dcfba487p0, 0x1.d80e316c98398p0, 0x1.da9e603db3285p0, 0x1.dd321f301b46p0,
       0x1.dfc97337b9b5fp0, 0x1.e264614f5a129p0, 0x1.e502ee78b3ff6p0, 0x1.e7a51fbc74c83p0, 0x1.ea4afa2a490dap0,
       0x1.ecf482d8e67f1p0, 0x1.efa1bee615a27p0, 0x1.f252b376bba97p0, 0x1.f50765b6e454p0, 0x1.f7bfdad9cbe14p0,
       0x1.fa7c1819e90d8p0, 0x1.fd3c22b8f71f1p0},
    };
    // clang-format on
    return values[column][row];
  }
};

/// The cube root from 1 to 2, to 16 bits.
struct CbrtEstimate {
  static constexpr int terms = 5;

  TESSEL_FUNCTION static constexpr double coefficient(int k) {
    constexpr double values[terms] = {0x1.04bc2bde493b9p-1, 0x1.6c697f83452edp-1, -0x1.2d024eeecb9cbp-2,
                                      0x1.544aaec5e4624p-4, -0x1.4b077fcd0882bp-7};
    return values[k];
  }
};

/// erf(row / 4 + d) in powers of d, for |d| up to 1/8.
struct ErfForFloat {
  static constexpr int columns = 7;

  TESSEL_FUNCTION static double at(int column, u64 row) {
    // clang-format off
    static constexpr double values[columns][25] = {
      {0, 0x1.1af54e232d609p-2, 0x1.0a7ef5c18edd2p-1, 0x1.6c1c9759d0e5fp-1, 0x1.af767a741088bp-1, 0x1.d8865d98abe01p-1,
       0x1.eea5557137aep-1, 0x1.f92d077f8d56dp-1, 0x1.fd9ae142795e3p-1, 0x1.ff404760319b4p-1, 0x1.ffcaa8f4c9beap-1,
       0x1.fff2cfb0453d9p-1, 0x1.fffd1ac4135f9p-1, 0x1.ffff6f9f67e55p-1, 0x1.ffffe710d565ep-1, 0x1.fffffc2f171e3p-1,
       0x1.ffffff7b91176p-1, 0x1.fffffff01a8b6p-1, 0x1.fffffffe4fa3p-1, 0x1.ffffffffd759dp-1, 0x1.fffffffffc9e8p-1,
       0x1.ffffffffffc05p-1, 0x1.fffffffffffbep-1, 0x1.ffffffffffffcp-1, 0x1p0},
      {0x1.20dd74f678504p0, 0x1.0f5d15fab9157p0, 0x1.c1efca4f20af4p-1, 0x1.492e42ea558bbp-1, 0x1.a911f0b5ee0cap-2,
       0x1.e4652fbcbaf75p-3, 0x1.e7237244fb359p-4, 0x1.b0552fcf34a6cp-5, 0x1.529b9e1e37f8p-6, 0x1.d4143a44fc39bp-8,
       0x1.1d83179c66705p-9, 0x1.3360cf75e827fp-11, 0x1.2408f021b97b5p-13, 0x1.e9b5ff2c5b03dp-16, 0x1.6a5990cc691e8p-18,
       0x1.d937630d84c7fp-21, 0x1.10b188f6bb23p-23, 0x1.155a6ed3fdc49p-26, 0x1.f1e464528854cp-30, 0x1.8a62b098c0f3bp-33,
       0x1.13b0891d04002p-36, 0x1.54250a65c5e8bp-40, 0x1.725b82658b5dcp-44, 0x1.63df0301f624ap-48,
       0x1.2dc5a2264550bp-52},
      {0, -0x1.0f5d15ef332bdp-2, -0x1.c1efca35246afp-2, -0x1.edc5643e9ab25p-2, -0x1.a911f0a0b5461p-2,
       -0x1.2ebf3dd8409f2p-2, -0x1.6d5a95da516a6p-3, -0x1.7a4a8a25f78ddp-4, -0x1.529b9e730231fp-5,
       -0x1.074b60d8212d5p-6, -0x1.64e3dcb146e0fp-8, -0x1.a6a519cf12d34p-10, -0x1.b60d5fb12d738p-12,
       -0x1.8de3cfd666f78p-14, -0x1.3d0e4857a4f24p-16, -0x1.bba3b80891b34p-19, -0x1.10b154e9a1394p-21,
       -0x1.26afbf3546945p-24, -0x1.180ffe059bc47p-27, -0x1.d454096c2bb79p-31, -0x1.589b7733d4407p-34,
       -0x1.be6e74ab30f0ap-38, -0x1.fd3a79245b0fbp-42, -0x1.ff8c11dd5e345p-46, -0x1.c4a32e5abdccdp-50},
      {-0x1.8126502c58b95p-2, -0x1.3c96afe8f333p-2, -0x1.2bf5944181facp-3, 0x1.b6ddc7e833232p-6, 0x1.1b603482ff315p-3,
       0x1.571cbe935ef63p-3, 0x1.1c2a5975a09p-3, 0x1.7149a2709aecp-4, 0x1.8b0bdcd76ebb3p-5, 0x1.63efc5febea4cp-6,
       0x1.119d0278271aep-7, 0x1.69cc4e3a4697bp-9, 0x1.9db016b4512aep-11, 0x1.9a97f664434d3p-13, 0x1.62bba6d93de72p-15,
       0x1.0b571e5a9f9dp-17, 0x1.60161a511a01ap-20, 0x1.95b133ee72e77p-23, 0x1.996b5c50c8becp-26, 0x1.6a320c5bc8e5fp-29,
       0x1.19155d7a877cap-32, 0x1.7ef29b4cc6f42p-36, 0x1.ca31c20558febp-40, 0x1.e1ade4de185f4p-44,
       0x1.bd122e715de5p-48},
      {0, 0x1.040dd87b77b7ap-3, 0x1.76f1c55c5963fp-3, 0x1.349b342943752p-3, 0x1.1b61fa2496ba8p-4, -0x1.939c91a7faf93p-8,
       -0x1.6d59e77793d53p-5, -0x1.8a0dda5a2e9ecp-5, -0x1.1a2cce53404dcp-5, -0x1.38aa167f0e4e4p-6,
       -0x1.1a8a06e2b6624p-7, -0x1.ab0bbfb0e1c7p-9, -0x1.11c71df987ecap-10, -0x1.2c7a5bed135e8p-12,
       -0x1.1c0260eaa837ep-14, -0x1.d0622602d2cf8p-17, -0x1.4972f8cae4e4cp-19, -0x1.96a22364648a8p-22,
       -0x1.b57512ae7c829p-25, -0x1.9ad4ef82fa2abp-28, -0x1.513dc6f46b115p-31, -0x1.e4747358f9f6ep-35,
       -0x1.30bca2aea0efap-38, -0x1.50003304c03ep-42, -0x1.44e5d3cc04648p-46},
      {0x1.cb9d1e863d245p-4, 0x1.4659a9751aaa4p-4, 0x1.e82d32b8342cap-8, -0x1.b0a36325a57d6p-5, -0x1.19edaa2730caep-4,
       -0x1.81ced3a456b6ep-5, -0x1.eac212f1a98a1p-7, 0x1.a8da200a0e363p-8, 0x1.aa4ec46872facp-7, 0x1.5cb600b1537f5p-7,
       0x1.91bba092e37fbp-8, 0x1.6b30aa4df0083p-9, 0x1.0ce207699d4d6p-10, 0x1.4d3aa7d752266p-12, 0x1.5e2af0ac776e3p-14,
       0x1.3aa7e4cba8d2p-16, 0x1.e66a72493875cp-19, 0x1.44c917e8520fbp-21, 0x1.77e6b0763480cp-24, 0x1.7a035cf7079e1p-27,
       0x1.4af4ee83ba7afp-30, 0x1.f95df17c6833ep-34, 0x1.50ee01342021cp-37, 0x1.88c073764ea65p-41,
       0x1.909d7911574d8p-45},
      {0, -0x1.4a302bc5ae044p-5, -0x1.9804b9afb5ac1p-5, -0x1.b764e173c8d7ep-6, 0x1.26f7b1ff5d5cp-8,
       0x1.5ad1479318f12p-6, 0x1.3bbb6be30d39dp-6, 0x1.26417ab77fe6ap-7, 0x1.04481acb58a83p-11, -0x1.799c2e76bd041p-9,
       -0x1.6dffa97cacb6p-9, -0x1.b2ffd7a46bbffp-10, -0x1.849950c5e836ap-11, -0x1.165654b43c6b2p-12,
       -0x1.4975758ea0536p-14, -0x1.47bc8578d2b47p-16, -0x1.14f18c13dfd41p-18, -0x1.907f1bf3119e4p-21,
       -0x1.f231006f7b8cp-24, -0x1.0b95a7a4e4a66p-26, -0x1.f1f852e6d9d46p-30, -0x1.925396d09cb26p-33,
       -0x1.1aca2e2feff19p-36, -0x1.5a67bb6405e14p-40, -0x1.723f446930917p-44},
    };
    // clang-format on
    return values[column][row];
  }
};

/// The same. The first two terms have a head and a tail, and the second's head is short.
struct ErfForDouble {
  static constexpr int columns = 15;

  TESSEL_FUNCTION static double at(int column, u64 row) {
    // clang-format off
    static constexpr double values[columns][25] = {
      {0, 0x1.1af54e232d609p-2, 0x1.0a7ef5c18edd2p-1, 0x1.6c1c9759d0e5fp-1, 0x1.af767a741088bp-1, 0x1.d8865d98abe01p-1,
       0x1.eea5557137aep-1, 0x1.f92d077f8d56dp-1, 0x1.fd9ae142795e3p-1, 0x1.ff404760319b4p-1, 0x1.ffcaa8f4c9beap-1,
       0x1.fff2cfb0453d9p-1, 0x1.fffd1ac4135f9p-1, 0x1.ffff6f9f67e55p-1, 0x1.ffffe710d565ep-1, 0x1.fffffc2f171e3p-1,
       0x1.ffffff7b91176p-1, 0x1.fffffff01a8b6p-1, 0x1.fffffffe4fa3p-1, 0x1.ffffffffd759dp-1, 0x1.fffffffffc9e8p-1,
       0x1.ffffffffffc05p-1, 0x1.fffffffffffbep-1, 0x1.ffffffffffffcp-1, 0x1p0},
      {0, -0x1.bee921fa4172bp-56, 0x1.5e809f1a31a28p-56, 0x1.b1432f2cbc455p-55, -0x1.c97f778122797p-56,
       -0x1.fcec4afb974d9p-55, -0x1.385e445f2c96dp-55, 0x1.8b55ef493fce7p-56, 0x1.972801904b9a3p-56,
       0x1.f142071432025p-56, 0x1.b0cee160116f9p-55, 0x1.9a913686042a3p-55, 0x1.eeafa1ecd6cefp-55,
       0x1.e1e4483ba034bp-55, 0x1.c9ea52d76dc04p-55, 0x1.85edd0395f475p-55, 0x1.0b2865615db4p-56, 0x1.23370eca5ca6ap-60,
       0x1.d166bcb681c7bp-57, 0x1.f7bee7eb2342p-55, -0x1.a759f7738935fp-56, 0x1.07ba96a6b2e1ap-55,
       -0x1.182b326b228dcp-55, 0x1.8115fd1b12786p-56, -0x1.8cf81557d20b6p-56},
      {0x1.20dd75p0, 0x1.0f5d16p0, 0x1.c1efca8p-1, 0x1.492e43p-1, 0x1.a911f08p-2, 0x1.e4652f8p-3, 0x1.e723728p-4,
       0x1.b0553p-5, 0x1.529b9e8p-6, 0x1.d4143a8p-8, 0x1.1d8317p-9, 0x1.3360cdp-11, 0x1.2408e98p-13, 0x1.e9b5e9p-16,
       0x1.6a5972p-18, 0x1.d9371ep-21, 0x1.10b1488p-23, 0x1.155a09p-26, 0x1.f1e352p-30, 0x1.8a61748p-33, 0x1.13af4fp-36,
       0x1.5422ef8p-40, 0x1.725861p-44, 0x1.63daf88p-48, 0x1.2dc119p-52},
      {0x1.0a6db442cb7d9p-30, 0x1.7bf206bf56813p-31, -0x1.b2d7f755cd617p-28, -0x1.43969db0dc4b3p-28,
       0x1.6fbc25bd4aa0dp-30, 0x1.6e5b58fa5b90bp-30, -0x1.47db57269bc9bp-32, 0x1.91080abbc2b5bp-32,
       0x1.9f343c7e1b11dp-35, 0x1.dfe964d503313p-36, 0x1.f7edf6ce02001p-38, -0x1.6e12631417e13p-38,
       0x1.d1993f4bd5dfap-40, -0x1.7f98c427235cep-43, 0x1.9a93dc1567267p-46, 0x1.7fbe1c93904a9p-48,
       0x1.5d6460b7e1dcep-52, 0x1.9753484e7a4aep-56, 0x1.da0e44d0178c6p-57, -0x1.09c284f1d0cbap-60,
       0x1.3e576e99b7e5p-66, -0x1.13bae1c988a4p-67, 0x1.67350fe2d9c4bp-73, 0x1.a5788813bcd77p-75,
       0x1.2a554284343a8p-81},
      {0, -0x1.0f5d1602f7e41p-2, -0x1.c1efca49a5011p-2, -0x1.edc5644353c27p-2, -0x1.a911f096fbc26p-2,
       -0x1.2ebf3dcc9f22fp-2, -0x1.6d5a95d0a1b7fp-3, -0x1.7a4a8a2bdce13p-4, -0x1.529b9e8cf9a1ep-5,
       -0x1.074b60f8df349p-6, -0x1.64e3dcd3af4bap-8, -0x1.a6a519a114d7p-10, -0x1.b60d5e974cbbep-12,
       -0x1.8de3cd290a7cp-14, -0x1.3d0e43d67415fp-16, -0x1.bba3ac4cf8473p-19, -0x1.10b1488aeb235p-21,
       -0x1.26afa996c3245p-24, -0x1.180fde415508dp-27, -0x1.d453ba308d45bp-31, -0x1.589b22c637f8dp-34,
       -0x1.be6dda2ac41afp-38, -0x1.fd39856f71194p-42, -0x1.ff8ac583bf415p-46, -0x1.c4a1a58e01fb1p-50},
      {-0x1.812746b0379ap-2, -0x1.3c974458cbde1p-2, -0x1.2bf531866e06fp-3, 0x1.b6e8591f66b94p-6, 0x1.1b614b0f5282fp-3,
       0x1.571d01c5c57p-3, 0x1.1c2a02beb6acdp-3, 0x1.7148c3d57c2e9p-4, 0x1.8b0ae3a4788d7p-5, 0x1.63ef61e824418p-6,
       0x1.119da0c46cd09p-7, 0x1.69cf466cce02dp-9, 0x1.9db74b1d1dd06p-11, 0x1.9aa489e3caa8ep-13, 0x1.62ccea63cab12p-15,
       0x1.0b6a7b0f1b125p-17, 0x1.603a5308c5b3bp-20, 0x1.95ea6fe000658p-23, 0x1.99b8665629efcp-26,
       0x1.6a8aeba49d1a4p-29, 0x1.196da0aaacb06p-32, 0x1.7f8a0f3ede434p-36, 0x1.cb12e2f795f8p-40, 0x1.e2d06d72fda7bp-44,
       0x1.be584a62e0a25p-48},
      {0, 0x1.040e8a6d82e24p-3, 0x1.76f27de8097f7p-3, 0x1.349b5eaa145b2p-3, 0x1.1b614b0f52851p-4, -0x1.93a9a7bb7ee04p-8,
       -0x1.6d5a95d0a1bc1p-5, -0x1.8a0da54306169p-5, -0x1.1a2c59757ab07p-5, -0x1.38a98327890c6p-6,
       -0x1.1a89b97ceac65p-7, -0x1.ab0c273ac2683p-9, -0x1.11c85b1e8ff9bp-10, -0x1.2c7d5ef053eafp-12,
       -0x1.1c07721ac7f06p-14, -0x1.d06f586093b6ep-17, -0x1.4980e25286addp-19, -0x1.96ba7366c074dp-22,
       -0x1.b598cb46178e5p-25, -0x1.9b017abbf919ap-28, -0x1.516d3cb77bf29p-31, -0x1.e4cb4aeaa26bdp-35,
       -0x1.31011e96fde27p-38, -0x1.505d953621bb1p-42, -0x1.45542efeee433p-46},
      {0x1.ce2f21a00f2fcp-4, 0x1.47e5cfee31131p-4, 0x1.dfeeb5a62a146p-8, -0x1.b42a18908d619p-5, -0x1.1b614b0f5a72fp-4,
       -0x1.8281ce0b64bf9p-5, -0x1.e723726bc0292p-7, 0x1.b22257dd7a0f7p-8, 0x1.ace7404c62debp-7, 0x1.5d3b17bbe5a9dp-7,
       0x1.90e81283da98bp-8, 0x1.693596063fda3p-9, 0x1.0a7b5546b179fp-10, 0x1.490a4d234ab2cp-12, 0x1.586bafca3e808p-14,
       0x1.3436bca02a923p-16, 0x1.da5f10db61713p-19, 0x1.3b468015f8c43p-21, 0x1.6b1baf38f543ap-24,
       0x1.6b43c936c2f9ep-27, 0x1.3c51d079a2b09p-30, 0x1.e044b362f0c07p-34, 0x1.3e4a1eee24db1p-37, 0x1.70b6ffef37c6p-41,
       0x1.75a81a2865782p-45},
      {0, -0x1.4c0b253e85139p-5, -0x1.99f13b26966e2p-5, -0x1.b8477966d903dp-6, 0x1.2e45a5650adb1p-8,
       0x1.5d0003af756b4p-6, 0x1.3ca3d72c60035p-6, 0x1.25b378c93a5d1p-7, 0x1.e1935ea4add2bp-12, -0x1.7cae0d45e09eep-9,
       -0x1.6ecdbf67cc1b3p-9, -0x1.b2755bfd5a4adp-10, -0x1.82f235b037a58p-11, -0x1.145464ea28afep-12,
       -0x1.46153fb9b2039p-14, -0x1.4357b554b9cep-16, -0x1.10505376fa9ap-18, -0x1.8868e1d1d611ap-21,
       -0x1.e650e34143434p-24, -0x1.042f2a6096181p-26, -0x1.e23586cacd56dp-30, -0x1.83ea4b7e5c802p-33,
       -0x1.0f6e89a04bb6ap-36, -0x1.4aed67cbef42ap-40, -0x1.5ff7d3f9bac74p-44},
      {-0x1.b82ce2367f627p-6, -0x1.08d9468a5e011p-6, 0x1.623c5f112004ep-8, 0x1.2e0afa814c26fp-6, 0x1.f096fdb402567p-7,
       0x1.db43cca1e52edp-9, -0x1.36d739dde13ep-8, -0x1.8d10fbec88ca9p-8, -0x1.bae0ac8b67b83p-9, -0x1.5f83140762f9fp-11,
       0x1.1c610cdd72ffp-11, 0x1.52b626dcdd7acp-11, 0x1.998b47d5abf31p-12, 0x1.647f719bfadbfp-13, 0x1.e827f9defad7ep-15,
       0x1.110de42f28acp-16, 0x1.fd7c66700181bp-19, 0x1.916e963513e1p-21, 0x1.0d67962a699p-23, 0x1.35dc9229118ffp-26,
       0x1.32c74326ea416p-29, 0x1.06597cf8e4042p-32, 0x1.84a533bac1111p-36, 0x1.f3c62fd9046dcp-40,
       0x1.177287afcb477p-43},
      {0, 0x1.3db6ff0ecc0f6p-7, 0x1.493d47c0c1b02p-7, 0x1.2db3343c895a4p-9, -0x1.3911460e3e082p-8,
       -0x1.75672d01614eep-8, -0x1.35ae4f0747d24p-9, 0x1.7ec1d0c8c6631p-11, 0x1.a11434b57d37dp-10,
       0x1.0602e39fd5699p-10, 0x1.11551e09998b2p-12, -0x1.7557740efc66fp-14, -0x1.1aa5e2a157ba7p-13,
       -0x1.567479c87019p-14, -0x1.1f630487adabcp-15, -0x1.7566be4dbb8ap-17, -0x1.88c7af054e5cp-19,
       -0x1.566f027f479cp-21, -0x1.f5f31f8bbaa41p-24, -0x1.3834eaeca71e1p-26, -0x1.4bceb119c207cp-29,
       -0x1.2ec561c3e8e4p-32, -0x1.dc38ec9668722p-36, -0x1.43c155a9c9704p-39, -0x1.7d75690fd9accp-43},
      {0x1.565a247787ddap-8, 0x1.55613142c98afp-9, -0x1.1c13edd64a268p-9, -0x1.040f51c2dcaa8p-8, -0x1.ee31df8a34c33p-10,
       0x1.cc1c2fce1d469p-11, 0x1.c0370dbb499bdp-10, 0x1.d4d0fcefe33e5p-11, -0x1.a44fa9c5c5b49p-15,
       -0x1.83527fb65d54dp-12, -0x1.067280fda61ebp-12, -0x1.2abd9d6d3f0e4p-14, 0x1.d2a25165478bap-17,
       0x1.b2c50e744d729p-16, 0x1.0136377850d21p-16, 0x1.99f6970f427dfp-18, 0x1.f4236bf39592p-20, 0x1.eab106ddf01dap-22,
       0x1.8d27fc15c07cap-24, 0x1.0d45b29454bb1p-26, 0x1.34f9678364e4cp-29, 0x1.2e26e583a68e2p-32,
       0x1.fa52c68d06182p-36, 0x1.6cf31221e9dcbp-39, 0x1.c60964539d7f9p-43},
      {0, -0x1.e5fda605a9055p-10, -0x1.9b6e0dc71e69p-10, 0x1.86199438d0188p-13, 0x1.417575c3a0ed7p-10,
       0x1.a007a36631b5fp-11, -0x1.85a98abf945fdp-14, -0x1.d040e857c39c8p-12, -0x1.13925a0ab1a8p-12,
       -0x1.80d95cdd197aep-17, 0x1.4a841db511d11p-14, 0x1.cd5ac0c34de6ap-15, 0x1.0600d2646e56bp-16,
       -0x1.38934d21bcc65p-19, -0x1.3775611ef7b9ap-18, -0x1.5d6a38f90687cp-19, -0x1.0475beb94bce6p-20,
       -0x1.27580476d077dp-22, -0x1.0c383ff04392ep-24, -0x1.90a43f883cc86p-27, -0x1.f40653c9bcfecp-30,
       -0x1.07781e09e7ea5p-32, -0x1.d85fe48926658p-36, -0x1.6a3647e7848e6p-39, -0x1.dd26f962bcfb7p-43},
      {-0x1.bd39fdb90fa3ap-11, -0x1.64bb2a48c9969p-12, 0x1.02aaeb6b9d521p-11, 0x1.454a7084b2f36p-11,
       0x1.6a5cad6230683p-14, -0x1.50f558b0669b1p-12, -0x1.09ecd2fea9675p-12, -0x1.a4e2425477377p-18,
       0x1.b00973c1ff3acp-14, 0x1.10edcd64bc8ecp-14, 0x1.676f97d1bc118p-18, -0x1.07b3894bcebcdp-16,
       -0x1.69f8d84a727a9p-17, -0x1.83e07111513d8p-19, 0x1.ce4e1e4173e89p-22, 0x1.9ecf06081e0b7p-21,
       0x1.af339c270ecp-22, 0x1.29928ccdcbb0bp-23, 0x1.37c69e3cfed7p-25, 0x1.051d7ee7af912p-27, 0x1.670ef93c9a518p-30,
       0x1.9be597e51954cp-33, 0x1.8e6a4b07d9332p-36, 0x1.476976e6fedf5p-39, 0x1.cbc4bc38a2e47p-43},
      {0, 0x1.33836d62b75fap-12, 0x1.99d903adc20e7p-13, -0x1.b90a76cb8a817p-14, -0x1.a138b682b7dcep-13,
       -0x1.bb91923420a1bp-15, 0x1.4317fcb5d732ep-14, 0x1.1f1e965bbcc99p-14, 0x1.6b57c8dba824ep-18,
       -0x1.79f5a561993a9p-16, -0x1.d8274302629bp-17, -0x1.2affd42c646a7p-20, 0x1.93ed3738693a8p-19,
       0x1.ff3aa2e86ec26p-20, 0x1.e12203608f718p-22, -0x1.7a9ce7427993ap-24, -0x1.017869f81f6a1p-23,
       -0x1.e174e356a1d67p-25, -0x1.2ea0213a4d786p-26, -0x1.21817d40586fbp-28, -0x1.bad62121e779dp-31,
       -0x1.15e11eb271767p-33, -0x1.22ae935b3e441p-36, -0x1.00265b2948493p-39, -0x1.7f2c595203ee5p-43},
    };
    // clang-format on
    return values[column][row];
  }
};

/// atan(row / 16 + d) in powers of d, for |d| up to 1/32.
struct AtanForFloat {
  static constexpr int columns = 6;

  TESSEL_FUNCTION static double at(int column, u64 row) {
    // clang-format off
    static constexpr double values[columns][17] = {
      {0, 0x1.ff55bb72cfdeap-5, 0x1.fd5ba9aac2f6ep-4, 0x1.7b97b4bce5b02p-3, 0x1.f5b75f92c80ddp-3, 0x1.362773707ebccp-2,
       0x1.6f61941e4def1p-2, 0x1.a64eec3cc23fdp-2, 0x1.dac670561bb4fp-2, 0x1.0657e94db30dp-1, 0x1.1e00babdefeb4p-1,
       0x1.345f01cce37bbp-1, 0x1.4978fa3269ee1p-1, 0x1.5d58987169b18p-1, 0x1.700a7c5784634p-1, 0x1.819d0b7158a4dp-1,
       0x1.921fb54442d18p-1},
      {0x1p0, 0x1.fe01fe01fe02p-1, 0x1.f81f81f81f82p-1, 0x1.ee9c7f8458e02p-1, 0x1.e1e1e1e1e1e1ep-1,
       0x1.d272ca3fc5b1ap-1, 0x1.c0e070381c0ep-1, 0x1.adbe87f94905ep-1, 0x1.999999999999ap-1, 0x1.84f00c2780614p-1,
       0x1.702e05c0b817p-1, 0x1.5babcc647fa91p-1, 0x1.47ae147ae147bp-1, 0x1.34679ace01346p-1, 0x1.21fb78121fb78p-1,
       0x1.107fbbe01108p-1, 0x1p-1},
      {0, -0x1.fc05ee689c175p-5, -0x1.f05e012fa4d83p-4, -0x1.665c1d0b34511p-3, -0x1.c589478a58725p-3,
       -0x1.0997e63d693fbp-2, -0x1.2726db3311db9p-2, -0x1.3b9d8d731018dp-2, -0x1.47ae13e0eac1ep-2,
       -0x1.4c62cb3cd2514p-2, -0x1.4af2b7c407b33p-2, -0x1.449db10d815dcp-2, -0x1.3a92a3989bf6fp-2,
       -0x1.2ddfb0d0f38cfp-2, -0x1.1f6a8528ae9d9p-2, -0x1.0feeb486d047dp-2, -0x1.0000006aaaa97p-2},
      {-0x1.5555527a99414p-2, -0x1.4d692dae80acp-2, -0x1.368c38e93c8fbp-2, -0x1.1344bac4775e9p-2, -0x1.ce6de0ce776e5p-3,
       -0x1.6cf66893d212bp-3, -0x1.09f37e21bc681p-3, -0x1.57c09c426d4d5p-4, -0x1.5d8686a6f0954p-5,
       -0x1.e6499a4716124p-8, 0x1.5d0b7440a625ap-6, 0x1.655ca7f52a143p-5, 0x1.ec21b416ec986p-5, 0x1.2491309aa5e85p-4,
       0x1.41b15edb53edep-4, 0x1.50e5b063c4079p-4, 0x1.5555560c1a87ep-4},
      {0, 0x1.f581a582f0756p-5, 0x1.d9274fe5cf7eap-4, 0x1.42568109dc7dfp-3, 0x1.784b352a6cc4ep-3, 0x1.8d83ba9ae5744p-3,
       0x1.85aec36b286a5p-3, 0x1.676e295110c5ap-3, 0x1.3a7f654e0c134p-3, 0x1.06390592e46bdp-3, 0x1.a134fbc12229dp-4,
       0x1.3bda2aec94eep-4, 0x1.c342600141a2bp-5, 0x1.2a13d681f59cfp-5, 0x1.5a4b6036a1c13p-6, 0x1.2b78a07ddeca1p-7,
       0x1.aaaaa6eaaab3ap-16},
      {0x1.993e3da6728c9p-3, 0x1.81b6a4007d95fp-3, 0x1.4010d143f4b1ap-3, 0x1.c301ce5882cfcp-4, 0x1.dd897d3917021p-5,
       0x1.26aa53f7f6cd4p-7, -0x1.041c524e9fa06p-5, -0x1.f2192078a8c78p-5, -0x1.3e711e2d9ae8bp-4, -0x1.5878774cba5e8p-4,
       -0x1.51749b0dda5d3p-4, -0x1.348c7d3e9f14p-4, -0x1.0ba1a239e341bp-4, -0x1.bcab6fa7a3e73p-5, -0x1.63c4f242b9617p-5,
       -0x1.12d27bd42a78ap-5, -0x1.99c74c02d3275p-6},
    };
    // clang-format on
    return values[column][row];
  }
};

/// The same. The first two terms have a head and a tail, and the second's head is short.
struct AtanForDouble {
  static constexpr int columns = 13;

  TESSEL_FUNCTION static double at(int column, u64 row) {
    // clang-format off
    static constexpr double values[columns][17] = {
      {0, 0x1.ff55bb72cfdeap-5, 0x1.fd5ba9aac2f6ep-4, 0x1.7b97b4bce5b02p-3, 0x1.f5b75f92c80ddp-3, 0x1.362773707ebccp-2,
       0x1.6f61941e4def1p-2, 0x1.a64eec3cc23fdp-2, 0x1.dac670561bb4fp-2, 0x1.0657e94db30dp-1, 0x1.1e00babdefeb4p-1,
       0x1.345f01cce37bbp-1, 0x1.4978fa3269ee1p-1, 0x1.5d58987169b18p-1, 0x1.700a7c5784634p-1, 0x1.819d0b7158a4dp-1,
       0x1.921fb54442d18p-1},
      {0, -0x1.c934d86d23f1dp-60, -0x1.cd37686760c17p-59, 0x1.347b0b4f881cap-58, 0x1.8ab6e3cf7afbdp-57,
       -0x1.963a544b672d8p-57, -0x1.c63aae6f6e918p-56, -0x1.24dec1b50b7ffp-56, 0x1.a2b7f222f65e2p-56,
       -0x1.d5b495f6349e6p-56, -0x1.928df287a668fp-58, 0x1.1021137c71102p-55, 0x1.2419a87f2a458p-56,
       0x1.0028e4bc5e7cap-57, -0x1.8c34d25aadef6p-56, -0x1.bf76229d3b917p-56, 0x1.1a62633145c07p-55},
      {0x1p0, 0x1.fe01fep-1, 0x1.f81f82p-1, 0x1.ee9c7f8p-1, 0x1.e1e1e2p-1, 0x1.d272cap-1, 0x1.c0e07p-1, 0x1.adbe88p-1,
       0x1.9999998p-1, 0x1.84f00cp-1, 0x1.702e06p-1, 0x1.5babcc8p-1, 0x1.47ae148p-1, 0x1.34679bp-1, 0x1.21fb78p-1,
       0x1.107fbcp-1, 0x1p-1},
      {-0x1.73987037d0dcfp-63, 0x1.fe01fdfd988fep-33, -0x1.f81f81f864704p-31, 0x1.163807bafc727p-31,
       -0x1.e1e1e1e1a5dd3p-29, 0x1.fe2d8d35db91ep-28, 0x1.c0e070382bb35p-28, -0x1.adbe87f930024p-31,
       0x1.999999998f53fp-29, 0x1.3c0309e010229p-28, -0x1.fa3f47e904a26p-28, -0x1.b8056eaf3c00fp-29,
       -0x1.47ae147af7b14p-31, -0x1.8ff65cc32a8b3p-28, 0x1.21fb78121feddp-29, -0x1.feef80441eb9cp-29,
       0x1.73fa8fcbacd52p-69},
      {0, -0x1.fc05f809f40dfp-5, -0x1.f05e09d0dc11bp-4, -0x1.665c226d69eebp-3, -0x1.c5894d10d4986p-3,
       -0x1.0997e8aec9d8ep-2, -0x1.2726dd135c174p-2, -0x1.3b9d8eab54af9p-2, -0x1.47ae147ae147bp-2,
       -0x1.4c62cb562c625p-2, -0x1.4af2b78215a76p-2, -0x1.449db094286dp-2, -0x1.3a92a30553261p-2, -0x1.2ddfb03913da2p-2,
       -0x1.1f6a8499e4889p-2, -0x1.0feeb40894fcdp-2, -0x1p-2},
      {-0x1.55555555554c4p-2, -0x1.4d69303ba871dp-2, -0x1.368c3aa76e1bcp-2, -0x1.1344bb737e929p-2,
       -0x1.ce6de0253d33ap-3, -0x1.6cf6666d5c1aap-3, -0x1.09f37b38cc931p-3, -0x1.57c09645a7fc6p-4,
       -0x1.5d867c3ece225p-5, -0x1.e6495b3a4b654p-8, 0x1.5d0b7e9e4ab47p-6, 0x1.655caac4cf184p-5, 0x1.ec21b514d891ep-5,
       0x1.2491307b46911p-4, 0x1.41b15e5decb16p-4, 0x1.50e5afb9125fp-4, 0x1.555555555554cp-4},
      {0, 0x1.f61bc46d4aea3p-5, 0x1.d9b16b391c1p-4, 0x1.42aca8b929a5fp-3, 0x1.78a3a08d88addp-3, 0x1.8dd1e8f2617fcp-3,
       0x1.85eacd7da41abp-3, 0x1.679531809394dp-3, 0x1.3a92a3055329p-3, 0x1.063c2f78c0dcbp-3, 0x1.a1247ca629924p-4,
       0x1.3bbbd2933dd71p-4, 0x1.c2f8b88dfb7c3p-5, 0x1.29c7e4b96b743p-5, 0x1.59bc940a37482p-6, 0x1.2a7c2843ba536p-7,
       -0x1.1b6daf5fdf9fcp-63},
      {0x1.9999999754ec1p-3, 0x1.82084ca9aba22p-3, 0x1.404899441d14cp-3, 0x1.c32d8f69ea3fbp-4, 0x1.dd5f26abff52ep-5,
       0x1.2483b34ec35p-7, -0x1.04d6980cbe391p-5, -0x1.f2d8bff04db64p-5, -0x1.3ec460ee010f5p-4, -0x1.58b7845ab7a07p-4,
       -0x1.519e1100f421p-4, -0x1.34a2f963ed67ap-4, -0x1.0ba9908cb79d6p-4, -0x1.bca781f0a3023p-5, -0x1.63b54400ce7a7p-5,
       -0x1.12bd24b490544p-5, -0x1.9999999950f1bp-6},
      {0, -0x1.eda84fe57dd95p-5, -0x1.ba55da9479109p-4, -0x1.13e9ad217e2ap-3, -0x1.1b1faecd31ca2p-3,
       -0x1.f495d2b17abfdp-4, -0x1.8054c1e0ee671p-4, -0x1.f388166f46dedp-5, -0x1.ec21b517b9ef4p-6,
       -0x1.41c8313a2a114p-8, 0x1.a7592327f6618p-7, 0x1.84d71a255356p-6, 0x1.d7b0c3d8c194ap-6, 0x1.e63cec4c3c0fep-6,
       0x1.c90e85777c243p-6, 0x1.93fe0f3b3fcf1p-6, 0x1.5555555555665p-6},
      {-0x1.24922fbbbb4b9p-3, -0x1.057e232c07777p-3, -0x1.652e44e4bd3e6p-4, -0x1.17f413162b7a9p-5, 0x1.0fc35ea7f0de9p-6,
       0x1.b90924a27f86cp-5, 0x1.2a47cf65e84e1p-4, 0x1.32c4492b3e11cp-4, 0x1.0a84a53193499p-4, 0x1.938d7b27725d4p-5,
       0x1.09495d48805a4p-5, 0x1.1f9ae69f165c6p-6, 0x1.9539645d25427p-8, -0x1.95295c7ddd5e7p-10, -0x1.91f7889c5b995p-8,
       -0x1.1156e295605b1p-7, -0x1.24924f803817fp-7},
      {0, 0x1.e2c27317b9f35p-5, 0x1.939409f1ec085p-4, 0x1.bc2ec49202bcep-4, 0x1.73ba6bd27306p-4, 0x1.d05732f21fbf8p-5,
       0x1.4463e4be56e48p-6, -0x1.3f3e838ec86efp-7, -0x1.c2f8984bb4a5ap-6, -0x1.16d993fe3f06dp-5, -0x1.09bb9f994a3cp-5,
       -0x1.b0ff18ba78b64p-6, -0x1.3782306063425p-6, -0x1.8bf44fad10602p-7, -0x1.abfbd7f06e8c8p-8,
       -0x1.4f63bd99d18fdp-9, -0x1.56db65afbf1e9p-39},
      {0x1.c634078141b7fp-4, 0x1.79c7f89dcd208p-4, 0x1.721f121802521p-5, -0x1.2c2b3077561f8p-7, -0x1.9948ed85ec949p-5,
       -0x1.113a8c36a0d4ap-4, -0x1.f4f9a7a059d34p-5, -0x1.5c4de79a9fce1p-5, -0x1.570b77e0631c7p-6,
       -0x1.aece3fed10bf2p-9, 0x1.fd385962357bcp-8, 0x1.9e1d8f262ccebp-7, 0x1.ae5903f9244c9p-7, 0x1.70147788d9c71p-7,
       0x1.151570eae4a19p-7, 0x1.773d693f030edp-8, 0x1.c790badb77fcap-9},
      {0, -0x1.d46c3af3911f7p-5, -0x1.662ce5c9a6f4ep-4, -0x1.4a65ad7c3aa84p-4, -0x1.81b4951a9eb27p-5,
       -0x1.d25293a92532p-8, 0x1.6cc0e85d2245p-6, 0x1.1b544bb46a79fp-5, 0x1.0b5fd68645adp-5, 0x1.7bc374c32f7a1p-6,
       0x1.94eec7ae891adp-7, 0x1.e92c936d63bd2p-9, -0x1.a6146c0d86778p-10, -0x1.0a933740cc94cp-8, -0x1.2c12d12cfd783p-8,
       -0x1.09541e983aad3p-8, -0x1.9999870750d38p-9},
    };
    // clang-format on
    return values[column][row];
  }
};

}  // namespace tessel::detail::math
