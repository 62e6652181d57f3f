// The `tessel` command's arguments, and its exit status.
#include <CLI/CLI.hpp>
#include <array>
#include <cfenv>
#include <charconv>
#include <cstdlib>
#include <functional>
#include <iostream>
#include <limits>
#include <new>
#include <regex>
#include <sstream>

#include "build_info.hpp"
#include "cli/commands/commands.hpp"
#include "cli/io/unicode.hpp"

namespace tessel::cli {
namespace {

/// Decimal digits only: CLI11 alone would wrap -1 into an unsigned type, and read 010 as octal.
template <class Integer>
CLI::Validator at_least(Integer least) {
  const auto check = [least](std::string& text) -> std::string {
    Integer value = 0;
    const auto parsed = std::from_chars(text.data(), text.data() + text.size(), value);
    if (parsed.ec != std::errc() || parsed.ptr != text.data() + text.size() || value < least) {
      return "'" + text + "' is not a whole number from " + std::to_string(least) + " to " +
             std::to_string(std::numeric_limits<Integer>::max());
    }
    text = std::to_string(value);
    return {};
  };
  return {check, ""};
}

/// CLI11 alone would take an empty word for 0, and round twice, which can move a bin's edge past a sample.
double parse_real(const char* flag, const std::string& text) {
  char* end = nullptr;
  const double value = std::strtod(text.c_str(), &end);
  if (text.empty() || end != text.c_str() + text.size()) {
    throw CLI::ValidationError(flag, "'" + text + "' is not a number");
  }
  return value;
}

void parse_size(const std::string& text, Picture& picture) {
  std::smatch match;
  if (!std::regex_match(text, match, std::regex("([1-9][0-9]{0,5})[xX]([1-9][0-9]{0,5})"))) {
    throw CLI::ValidationError("--size", "'" + text + "' is not WxH, such as 800x600, with each from 1 to 999999");
  }
  picture.width = std::stoul(match[1]);
  picture.height = std::stoul(match[2]);
}

/// --header and --skip, with the layout's prefix.
std::array<CLI::Option*, 2> add_layout(CLI::App& command, Layout& layout, const std::string& file) {
  const auto set_header = [&layout](const std::string& answer) { layout.header = answer == "yes"; };
  return {command
              .add_option_function<std::string>(layout.flag("header"), set_header,
                                                "Whether the first row of " + file + " has the columns' names")
              ->check(CLI::IsMember({"yes", "no"})),
          command.add_option(layout.flag("skip"), layout.skip, "Pass over this many lines at the start of " + file)
              ->transform(at_least<std::size_t>(0))};
}

class Program {
 public:
  Program() {
    app_.set_version_flag("--version", std::string("tessel ") + tessel_version);
    app_.require_subcommand(0, 1);
    app_.footer(
        "Inputs are .npy, Matrix Market, PNG or delimited text, gzipped or not; - is standard input or output.\n"
        "Exit status: 0 done; 1 singular or not equal to Serial; 2 bad input or usage; 66 a fault that check found.");
    add("demo", "Run the five founding cases on each space", [this] { return run_demo(common_, folder_); })
        .add_option("--out", folder_, "The folder for the picture (default: this one)")
        ->type_name("DIR");
    add_check();
    add_doctor();
    add_sort();
    add_histogram();
    add_solve();
    add_select();
    add_mandelbrot();
  }

  int run(int argc, char** argv) {
    try {
      app_.parse(argc, argv);
    } catch (const CLI::Success& request) {
      return app_.exit(request);
    }
    if (app_.got_subcommand("check")) {
      return run_check(check_);  // Kokkos is the program's to start
    }
    if (!chosen_) {
      std::cerr << app_.help();
      return exit_bad_input;
    }
    std::ostringstream remarks;  // held back, so that a refusal stays one line
    common_.reading.remarks = &remarks;
    const int status = with_kokkos([this] {
      if (!common_.space.empty()) {
        check_space(common_.space);
      }
      return chosen_();
    });
    common_.reading.remarks = nullptr;
    std::cerr << (status == exit_done ? remarks.str() : "");
    return status;
  }

 private:
  CLI::App& add(const char* name, const char* summary, const std::function<int()>& action) {
    CLI::App& command = *app_.add_subcommand(name, summary);
    command.callback([this, action] { chosen_ = action; });
    command.add_option("--space", common_.space, "The execution space; tessel doctor lists them")->type_name("NAME");
    return command;
  }

  CLI::App& add_kernel(const char* name, const char* summary, const std::function<int()>& action) {
    CLI::App& command = add(name, summary, action);
    command.add_flag("--verify", common_.verify, "Also run on Serial, and compare the bits");
    return command;
  }

  CLI::App& add_filter(const char* name, const char* summary, const char* input, const std::function<int()>& action) {
    CLI::App& command = add_kernel(name, summary, action);
    command.add_option(input, common_.input, "The file to read, or -")->required();
    command
        .add_option("-o,--output", common_.output, "Write .npy, .csv, .tsv or other text here, not to standard output")
        ->type_name("OUT");
    command
        .add_option("--column", common_.reading.layout.column,
                    "Read this column of text: its name, or its number from 1")
        ->type_name("NAME");
    add_layout(command, common_.reading.layout, "text");
    command
        .add_option("--encoding", common_.reading.encoding,
                    "Of text, such as latin1 (default: by its byte-order mark, or UTF-8)")
        ->type_name("NAME");
    const auto set_decimal = [this](const std::string& mark) {
      common_.reading.decimal = mark == "comma" ? Decimal::comma : Decimal::point;
    };
    command
        .add_option_function<std::string>("--decimal", set_decimal, "The decimal mark, where text leaves it in doubt")
        ->check(CLI::IsMember({"point", "comma"}));
    return command;
  }

  void add_check() {
    CLI::App& command =
        *app_.add_subcommand("check", "Run a program that tessel-check-c++ has built under several seeds");
    command.add_option("PROGRAM", check_.command, "After --: it and its arguments, or mpiexec or ctest and theirs")
        ->required();
    command.add_option("--seeds", check_.seeds, "How many runs")
        ->transform(at_least<std::uint64_t>(1))
        ->capture_default_str();
    command.add_option("--seed", check_.seed, "That of the first run")
        ->transform(at_least<std::uint64_t>(0))
        ->envname("TESSEL_CHECK_SEED")
        ->capture_default_str();
    command.add_option("--suppressions", check_.suppressions, "Leave out the findings that this file lists")
        ->type_name("FILE")
        ->envname("TESSEL_CHECK_SUPPRESSIONS");
    command.add_option("--write-suppressions", check_.new_suppressions, "Add a line to this file for each finding")
        ->type_name("FILE");
    command.add_option("--sarif", check_.sarif, "Also write the report here, as SARIF")->type_name("FILE");
    command.add_flag("--strict", check_.strict, "Threads that store the same value are a fault, not a note")
        ->envname("TESSEL_CHECK_STRICT");
    command.add_flag("--every-launch", check_.every_launch, "Seek races in every launch, not in a sample")
        ->envname("TESSEL_CHECK_EVERY_LAUNCH");
    command
        .add_flag("--gpu-aware-mpi,!--no-gpu-aware-mpi", check_.gpu_aware_mpi,
                  "Whether MPI may be given device memory (default: it may)")
        ->envname("TESSEL_CHECK_GPU_AWARE_MPI");
    command.add_option("--device", check_.device, "Have the limits of V100, T4, A100, L40S, H100, MI300 or gfx1100")
        ->type_name("NAME")
        ->envname("TESSEL_CHECK_DEVICE");
    command
        .add_option("--timeout", check_.timeout_seconds,
                    "Seconds that a kernel may go with no thread ending, or 0 for no limit")
        ->transform(at_least<std::uint64_t>(0))
        ->envname("TESSEL_CHECK_TIMEOUT")
        ->capture_default_str();
  }

  void add_doctor() {
    CLI::App& command = add("doctor", "Show the build and its spaces, and hold every kernel against its pinned digest",
                            [this] { return run_doctor(common_, device_, repeats_); });
    command.add_option("--repeat", repeats_, "Run each kernel this many times, for faults that come only sometimes")
        ->transform(at_least(1))
        ->capture_default_str();
    command
        .add_option("--device", device_,
                    "Run on Reference, with the limits of V100, T4, A100, L40S, H100, MI300 or gfx1100")
        ->type_name("NAME");
  }

  void add_sort() {
    CLI::App& command = add_filter("sort", "Sort all elements, stably", "IN",
                                   [this] { return run_sort(common_, descending_, indices_); });
    command.add_flag("--descending", descending_, "Largest first; NaNs still go last");
    command.add_flag("--argsort", indices_, "Give the 0-based permutation, not the values");
  }

  void add_histogram() {
    CLI::App& command = add_filter("histogram", "Count samples in bins, as numpy.histogram does", "IN",
                                   [this] { return run_histogram(common_, histogram_); });
    command.add_option("--bins", histogram_.bins, "How many (default: one for each value of an image, otherwise 10)")
        ->transform(at_least<std::int64_t>(1));
    const auto set_range = [this](const std::vector<std::string>& ends) {
      histogram_.range = {parse_real("--range", ends.at(0)), parse_real("--range", ends.at(1))};
    };
    command
        .add_option_function<std::vector<std::string>>("--range", set_range,
                                                       "LOW HIGH (default: from the least sample to the greatest)")
        ->type_name("FLOAT")
        ->expected(2)
        ->allow_extra_args(false);
    command.add_option("--channel", histogram_.channel, "Count this 0-based last index only (default for an image: 0)")
        ->transform(at_least<std::size_t>(0));
    command.add_option("--weights", histogram_.weights, "Sum these exactly, one for each sample, instead of counting")
        ->type_name("FILE");
    command.add_option("--weights-column", histogram_.weights_layout.column, "As --column, for the file of weights")
        ->type_name("NAME")
        ->needs("--weights");
    for (CLI::Option* option : add_layout(command, histogram_.weights_layout, "the weights")) {
      option->needs("--weights");
    }
    command.add_flag("--edges", histogram_.edges, "Start each bin's line with its lower and upper edge");
    command.add_option("--plot", histogram_.plot, "Also draw the histogram here")->type_name("OUT.svg");
  }

  void add_solve() {
    CLI::App& command =
        add_filter("solve", "Solve A x = B, real or complex, and print its condition and backward error", "A",
                   [this] { return run_factor_and_solve(common_, solve_); });
    command.add_option("B", solve_.right_hand_sides,
                       "The right-hand sides, to which --column, --header and --skip apply (default: A times ones)");
    add_layout(command, solve_.matrix, "A");
  }

  void add_select() {
    CLI::App& command = add_filter("select", "Give the 0-based indices of tournament winners", "FITNESS",
                                   [this] { return run_select(common_, selection_); });
    command.add_option("--count", selection_.count, "How many winners")
        ->required()
        ->transform(at_least<std::int64_t>(0));
    command.add_option("--size", selection_.size, "Draws in a tournament")
        ->transform(at_least(1))
        ->capture_default_str();
    const auto set_greediness = [this](const std::string& text) {
      selection_.greediness = parse_real("--greediness", text);
    };
    command.add_option_function<std::string>("--greediness", set_greediness, "The probability that the best draw wins")
        ->type_name("FLOAT")
        ->default_str("1");
    command.add_option("--seed", selection_.seed, "The same seed gives the same winners")
        ->transform(at_least<std::uint64_t>(0))
        ->capture_default_str();
    command.add_flag("--minimize", selection_.minimize, "The least fitness is the best");
    command.add_flag("--without-replacement", selection_.distinct, "A tournament draws no individual twice");
    command.add_option("--generation", selection_.generation, "Each generation has fresh draws from the seed")
        ->transform(at_least<std::uint32_t>(0))
        ->capture_default_str();
    command.add_option("--first-index", selection_.first_index, "Start at this winner of a longer run")
        ->transform(at_least<std::uint64_t>(0))
        ->capture_default_str();
  }

  void add_mandelbrot() {
    CLI::App& command = add_kernel("mandelbrot", "Draw the Mandelbrot set with the tile queue",
                                   [this] { return run_mandelbrot(common_, picture_); });
    command.add_option("-o,--output", common_.output, "The picture to write")->type_name("OUT.png")->required();
    command
        .add_option_function<std::string>(
            "--size", [this](const std::string& text) { parse_size(text, picture_); }, "Pixels (default: 1200x1000)")
        ->type_name("WxH");
    command.add_option("--tile", picture_.tile, "A tile's side")->transform(at_least(1))->capture_default_str();
    command.add_option("--iterations", picture_.iterations, "The most steps for a pixel")
        ->transform(at_least(1))
        ->capture_default_str();
  }

  CLI::App app_{"Tessel's kernels on your files, on any Kokkos execution space", "tessel"};
  std::function<int()> chosen_;
  Common common_;
  CheckFlags check_;
  std::string folder_ = ".";
  std::string device_;
  int repeats_ = 1;
  bool descending_ = false;
  bool indices_ = false;
  HistogramFlags histogram_;
  SolveFlags solve_;
  Selection selection_;
  Picture picture_;
};

}  // namespace
}  // namespace tessel::cli

int main(int argc, char** argv) {
  std::fesetenv(FE_DFL_ENV);  // some compilers and flags start a program with subnormal numbers flushed to zero
  try {
    return tessel::cli::Program().run(argc, argv);
  } catch (const CLI::ParseError& error) {
    std::cerr << "tessel: " << tessel::cli::printable(error.what()) << " (see --help)\n";
  } catch (const std::bad_alloc&) {
    std::cerr << "tessel: out of memory\n";
  } catch (const std::exception& error) {
    const std::string message = tessel::cli::printable(error.what());
    std::cerr << (message.rfind("tessel::", 0) == 0 ? "" : "tessel: ") << message << '\n';
  }
  return tessel::cli::exit_bad_input;
}
