package PerCUDA;

# The public functions and methods; PerCUDA.pod is their manual. `run`, `engine`, `cuda_source` and `explain`
# are in the XS.

use v5.36;

use warnings::register;

use XSLoader           ();
use PerCUDA::Array     ();
use PerCUDA::Attribute ();
use PerCUDA::Support   qw(call_in fail glob_named options_from);

our $VERSION = '0.2.0';
XSLoader::load(__PACKAGE__, $VERSION);

our ($x, $y, $z);    ## no critic (ProhibitPackageVars)

# A forked child leaves the report to its parent.
my ($report, $reporter) = ($ENV{PERCUDA_REPORT}, $$);
$report = PerCUDA::Support::absolute($report) if $report && $report ne '1';
END { call_in(Report => 'write_to', $report, PerCUDA::Glue::profile() // []) if $report && $$ == $reporter }

sub import ($class, @tags) {
    my $package = caller;
    call_in(Block => 'export_to', $package, @tags) if @tags;
    *{ glob_named("${package}::x") } = \$x;
    *{ glob_named("${package}::y") } = \$y;
    *{ glob_named("${package}::z") } = \$z;
    PerCUDA::Attribute::install($package);
    return;
}

sub new ($class, @pairs) {
    my @known =
      qw(source size dim argument retval engine fallback precision fast parallel rand timeout device tune block memory);
    my $options = options_from('PerCUDA->new', \@known, @pairs);
    my $self    = bless {}, $class;
    PerCUDA::Glue::define($self, call_in(Definition => 'from_options', $options, (caller)[ 0 .. 2 ]));
    PerCUDA::Glue::check_text($self);
    return $self;
}

sub runner ($code = undef) {
    fail('PerCUDA::runner needs a reference to a :Kernel sub') if !PerCUDA::Glue::definition($code);
    return bless { kernel => $code }, __PACKAGE__;
}

sub compile {    ## no critic (RequireArgUnpacking): a signature would copy the arguments
    PerCUDA::Glue::compile(@_);
    return $_[0];
}

sub manual () { return PerCUDA::Support::beside_xs('manual') }
sub prefix () { return PerCUDA::Support::beside_xs(q{}) =~ s{/\z}{}rx }

sub array  ($data  = undef, @options) { return PerCUDA::Array::from_data($data, @options) }
sub load   ($path  = undef, @options) { return PerCUDA::Array::from_file($path, @options) }
sub zeros  ($shape = undef, @options) { return PerCUDA::Array::generate('zeros',  $shape, @options) }
sub iota   ($shape = undef, @options) { return PerCUDA::Array::generate('iota',   $shape, @options) }
sub random ($shape = undef, @options) { return PerCUDA::Array::generate('random', $shape, @options) }

1;
